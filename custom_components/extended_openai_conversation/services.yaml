run_function:
  fields:
    agent_id: &agent_id
      required: true
      selector:
        entity:
          filter:
            domain: conversation
            integration: extended_openai_conversation
    name:
      required: true
      example: read_notes
      selector:
        text:
    arguments:
      example: '{"filename": "notes.txt"}'
      selector:
        object:
