# A part of the test server's configuration: see real_server.py.
gateway: { wait: 300ms }

agents:
  framework-agent:
    actions: [save_note, save_once, read_note, send_mail]
    targets: ['note/**', 'mail/**']

connections:
  notes: { type: files, root: ./files }

actions:
  save_note: &save
    effect: irreversible
    connection: notes
    args:
      type: object
      required: [name, text]
      # The frameworks have parameters of their own with the last two names.
      properties: { name: { type: string }, text: { type: string }, config: { type: string }, context: { type: string } }
    target: 'note/{{ args.name }}'
    checks: [{ require: "args.text != 'rude'", else: impolite, message: Notes must be polite. }]
    apply: { write: '{{ args.name }}', content: '{{ args.text }}' }
    recovery: { owner: editor, instructions: Delete the note. }
  save_once:
    <<: *save
    key: '{{ args.name }}'
  read_note:
    effect: read
    connection: notes
    args: { type: object, required: [name], properties: { name: { type: string } } }
    target: 'note/{{ args.name }}'
    apply: { read: '{{ args.name }}' }
  send_mail:
    performed_by: agent
    effect: irreversible
    args: { type: object, required: [name, text], properties: { name: { type: string }, text: { type: string } } }
    target: 'mail/{{ args.name }}'
    recovery: { owner: editor, instructions: Apologise. }

policy:
  - { name: open-notes, when: "agent.name == 'framework-agent' && args.name.startsWith('open-')", then: allow }
