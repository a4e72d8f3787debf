# An assistant that works on the notes in one folder. Run `countersign check` after each change.
version: 1

agents:
  assistant:
    actions: [read_note, write_note, delete_note]   # anything else is refused
    targets: ["note/**"]                            # * stops at a slash, ** does not

people:                                             # built-in roles: approver, operator, auditor
  reviewer: { roles: [approver] }
  lead:     { roles: [approver, operator, auditor] }

connections:
  notes:
    type: files
    environment: local
    root: ./notes                                   # nothing outside this folder can be reached

actions:
  read_note:
    description: Read one note.
    effect: read
    connection: notes
    args:                                           # JSON Schema; undeclared arguments are refused
      type: object
      required: [path]
      properties: { path: { type: string } }
    target: "note/{{ args.path }}"                  # {{ }} holds a CEL expression
    apply: { read: "{{ args.path }}" }

  write_note:
    description: Create a note, or replace its text.
    effect: reversible
    connection: notes
    args:
      type: object
      required: [path, text]
      properties: { path: { type: string }, text: { type: string } }
    target: "note/{{ args.path }}"
    observe:                                        # shown to the approver; if it changes, nothing runs
      note: { read: "{{ args.path }}" }
    summary: "Write {{ args.path }}"
    diff: { before: "{{ observed.note == null ? '' : observed.note.content }}", after: "{{ args.text }}" }
    apply: { write: "{{ args.path }}", content: "{{ args.text }}" }
    undo:
      when: observed.note != null
      action: write_note
      args: { path: "{{ args.path }}", text: "{{ observed.note.content }}" }
    recovery: { owner: lead, instructions: Put the old text back; if the note was new then delete it. }

  delete_note:
    description: Delete a note for good.
    effect: irreversible
    connection: notes
    args:
      type: object
      required: [path]
      properties: { path: { type: string } }
    target: "note/{{ args.path }}"
    observe:
      note: { read: "{{ args.path }}" }
    checks:                                         # the first that fails denies, before anyone is asked
      - { require: observed.note != null, else: not_found, message: "There is no note {{ args.path }}." }
    summary: "Delete {{ args.path }}"
    apply: { delete: "{{ args.path }}" }
    recovery: { owner: lead, instructions: Restore the note from a backup. }

policy:                                             # every matching rule counts: deny > ask > allow
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: private-notes, when: "target.lowerAscii().startsWith('note/private/')", then: ask }
  - { name: no-way-back, when: "action.effect == 'irreversible'", then: ask, quorum: 2, expires: 1h }
                                                    # no rule matches: ask one approver, for 15m
