# One spec for each documented way of using read_file.
- spec:
    name: open_note
    description: Open a file in the workspace.
    parameters:
      type: object
      properties:
        filename:
          type: string
          description: Which file
      required:
      - filename
  function:
    type: read_file
    path: "{{ filename }}"

- spec:
    name: open_shared
    description: Open a file in the workspace or a shared folder.
    parameters:
      type: object
      properties:
        filename:
          type: string
      required:
      - filename
  function:
    type: read_file
    path: "{{ filename }}"
    allow_dir:
      - "/a-folder-that-does-not-exist"
      - "{{ config_dir }}/www"

- spec:
    name: list_automations
    description: Name the automations.
    parameters:
      type: object
      properties: {}
  function:
    type: composite
    sequence:
      - type: read_file
        path: "/config/automations.yaml"
        response_variable: source
      - type: template
        value_template: |
          {% set rules = source.content | from_yaml %}
          {{ rules | length }} in all:
          {% for rule in rules %}
          * {{ rule.alias }}
          {% endfor %}

- spec:
    name: load_json
    description: Load a JSON file.
    parameters:
      type: object
      properties:
        filename:
          type: string
  function:
    type: composite
    sequence:
      - type: read_file
        path: "{{ filename }}"
        response_variable: file
      - type: template
        value_template: |
          {% if 'error' in file %}
            {{ file.error }}
          {% else %}
            {% set loaded = file.content | from_json %}
            {{ loaded }}
          {% endif %}

- spec:
    name: look_for
    description: Tell whether a file mentions something.
    parameters:
      type: object
      properties:
        filename:
          type: string
        phrase:
          type: string
  function:
    type: composite
    sequence:
      - type: read_file
        path: "{{ filename }}"
        response_variable: file
      - type: template
        value_template: |
          {% if 'error' in file %}
            Failed: {{ file.error }}
          {% elif phrase in file.content %}
            {{ filename }} has "{{ phrase }}"
          {% else %}
            {{ filename }} lacks "{{ phrase }}"
          {% endif %}

- spec:
    name: headings
    description: Make a heading for each name.
    parameters:
      type: object
      properties:
        files:
          type: array
          items:
            type: string
  function:
    type: template
    value_template: |
      {% for filename in files %}
      [{{ filename }}]
      {% set file = namespace(content='') %}
      {# a comment #}
      {% endfor %}

- spec:
    name: describe
    description: Show a file with its size.
    parameters:
      type: object
      properties:
        filename:
          type: string
  function:
    type: composite
    sequence:
      - type: read_file
        path: "{{ filename }}"
        response_variable: result
      - type: template
        value_template: |
          {% if 'error' in result %}
            Sorry: {{ result.error }}
          {% elif 'content' in result %}
            {{ filename }}, {{ result.size }} bytes:
            {{ result.content }}
          {% endif %}
