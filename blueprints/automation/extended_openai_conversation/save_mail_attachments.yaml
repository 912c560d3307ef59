blueprint:
  name: Save the attachments of mail from these senders
  description: >-
    Saves attachments in the assistant's workspace, where anyone who can talk to an
    agent can have them read. It needs the IMAP integration. A sender's address can be
    forged, so treat what is saved like any other mail.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    mailbox:
      name: Mailbox
      selector:
        config_entry:
          integration: imap
    senders:
      name: Senders
      description: Addresses such as bills@example.com, or @example.com for all of its mail.
      selector:
        text:
          multiple: true
    folder:
      name: Folder
      description: >-
        Where in the workspace the files go. It is made if it is missing. Automations
        cannot save in private or in an added folder.
      default: mail
      selector:
        text:
    pictures:
      name: Save pictures too
      description: Turn this off if their mail is full of logos.
      default: true
      selector:
        boolean:
    mark_read:
      name: Mark the mail as read
      description: >-
        The IMAP integration reports the newest unread mail again at each start, and its
        attachments would then be saved twice.
      default: true
      selector:
        boolean:

mode: queued
max: 50

triggers:
  - trigger: event
    event_type: imap_content
    event_data:
      entry_id: !input mailbox
      initial: true

variables:
  senders: !input senders
  folder: !input folder
  pictures: !input pictures
  mark_read: !input mark_read

conditions:
  - alias: It is from one of the senders
    condition: template
    value_template: >-
      {% set sender = trigger.event.data.sender | lower %}
      {% set listed = ([senders] if senders is string else senders)
        | map('trim') | map('lower') | select | list %}
      {{ sender in listed or '@' ~ sender.rpartition('@')[2] in listed }}

actions:
  - variables:
      all_saved: true
  - repeat:
      for_each: >-
        [{% for key, part in trigger.event.data.parts.items()
          if 'filename' in part and 'signature' not in part.content_type
          and (pictures or not part.content_type.startswith('image/')) %}
        "{{ key }}",
        {% endfor %}]
      sequence:
        - variables:
            saved: null
        # The action takes the name from the mail, and keeps it inside the folder.
        - action: extended_openai_conversation.save_file
          data:
            path: "{{ folder | string | trim | trim('/') or 'mail' }}/"
            mail_part:
              entry: !input mailbox
              uid: "{{ trigger.event.data.uid }}"
              part: "{{ repeat.item }}"
          response_variable: saved
          continue_on_error: true
        - variables:
            all_saved: "{{ all_saved and saved is not none }}"
  - if: "{{ mark_read and all_saved }}"
    then:
      - action: imap.seen
        data:
          entry: !input mailbox
          uid: "{{ trigger.event.data.uid }}"
