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

read_file:
  fields:
    path:
      required: true
      example: manuals/dishwasher.pdf
      selector:
        text:
    offset: &number
      selector:
        number:
          mode: box
    limit: *number
    column: *number
    mode:
      selector:
        select:
          translation_key: mode
          options: [text, image, both]

list_files:
  fields:
    path:
      example: manuals
      selector:
        text:
    pattern:
      example: "*.pdf"
      selector:
        text:
    sort:
      selector:
        select:
          translation_key: sort
          options:
            - name
            - newest
    since:
      selector:
        date:
    offset: *number

search_files:
  fields:
    query:
      required: true
      example: What does E24 mean on the dishwasher?
      selector:
        text:
    path:
      example: manuals
      selector:
        text:
    offset: *number

grep_files:
  fields:
    pattern:
      required: true
      example: ignition failed
      selector:
        text:
    path:
      example: logs
      selector:
        text:
    offset: *number

query_table:
  fields:
    path:
      example: bank/*.csv
      selector:
        text:
    sql:
      example: SELECT sum(Amount) FROM t WHERE Payee LIKE '%bakery%'
      selector:
        text:
          multiline: true

ask:
  fields:
    agent_id: *agent_id
    text:
      required: true
      example: How much is this bill?
      selector:
        text:
          multiline: true
    conversation_id:
      selector:
        text:
    attachments:
      selector:
        media:
          accept: ["*"]
          multiple: true

save_file:
  fields:
    path:
      required: true
      example: notes/meter readings.md
      selector:
        text:
    content:
      selector:
        text:
          multiline: true
    content_base64:
      selector:
        text:
          multiline: true
    media:
      selector:
        media:
          accept: ["*"]
    mail_part:
      example: '{"entry": "01JABC", "uid": "12", "part": "1"}'
      selector:
        object:
    replace:
      default: false
      selector:
        boolean:

query_image:
  fields:
    config_entry:
      required: true
      selector:
        config_entry:
          integration: extended_openai_conversation
    prompt:
      required: true
      example: Is the garage door open?
      selector:
        text:
          multiline: true
    images:
      required: true
      example: '[{"url": "/media/garage.jpg"}]'
      selector:
        object:
    model:
      selector:
        text:
    max_tokens:
      selector:
        number:
          min: 1
          mode: box

list_delayed:

cancel_delayed:
  fields:
    id:
      required: true
      selector:
        text:
