# A part of the test server's configuration: see real_server.py.
agents:
  python-agent:
    actions: [py_save, py_ask, py_allow, py_read, py_once]
    targets: ["py/**"]

connections:
  py-files: { type: files, root: ./files }

actions:
  py_save:
    effect: irreversible
    connection: py-files
    args: { type: object, required: [name, text], properties: { name: { type: string }, text: { type: string } } }
    target: "py/{{ args.name }}"
    apply: { write: "{{ args.name }}", content: "{{ args.text }}" }
    recovery: { owner: editor, instructions: Delete the file. }
  py_ask: &performed
    performed_by: agent
    effect: irreversible
    args: { type: object, required: [name], properties: { name: { type: string } }, additionalProperties: true }
    target: "py/{{ args.name }}"
    recovery: { owner: editor, instructions: Nothing to do. }
  py_allow: *performed
  py_once:
    performed_by: agent
    effect: irreversible
    args: { type: object, required: [name], properties: { name: { type: string } } }
    target: "py/{{ args.name }}"
    key: "{{ args.name }}"
    recovery: { owner: editor, instructions: Nothing to do. }
  py_read:
    performed_by: agent
    effect: read
    args: { type: object, required: [name], properties: { name: { type: string } } }
    target: "py/{{ args.name }}"

policy:
  - { name: py-allowed, when: "action.name in ['py_allow', 'py_read', 'py_once']", then: allow }
