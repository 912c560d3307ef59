- spec:
    name: read_file
    description: Read a file from the workspace.
    parameters:
      type: object
      properties:
        filename:
          type: string
          description: Name of the file to read
      required:
        - filename
  function:
    type: read_file
    path: "{{ filename }}"
