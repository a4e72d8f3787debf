# Gates the official filesystem MCP server, unmodified, over the folder workspace/ beside this file.
# Install the server first: npm install --global @modelcontextprotocol/server-filesystem
version: 1

agents:
  assistant:
    actions: [list_directory, read_text_file, write_file, edit_file, move_file, create_directory]
    targets: [file, "file/**"]

people:
  reviewer: { roles: [approver, operator] }

connections:
  workspace:
    type: mcp
    environment: development
    command: mcp-server-filesystem
    args: [.]
    cwd: ./workspace
    timeout: 30s

actions:
  list_directory:
    description: List a folder. The top one is "."
    effect: read
    connection: workspace
    args: &one_path
      type: object
      required: [path]
      properties:
        # The server also takes absolute paths and ~, which would give one file several target names.
        path: &path { type: string, pattern: "^[^/~]", description: A path relative to the workspace. }
    target: "file/{{ args.path }}"
    apply: { tool: list_directory, arguments: "{{ args }}", absent_error: &absent "^(Error: )?(ENOENT|Parent directory does not exist)" }

  read_text_file:
    description: Read a text file.
    effect: read
    connection: workspace
    args: *one_path
    target: "file/{{ args.path }}"
    apply: { tool: read_text_file, arguments: "{{ args }}", absent_error: *absent }

  write_file:
    description: Create a text file, or replace all of one.
    effect: irreversible
    connection: workspace
    args:
      type: object
      required: [path, content]
      properties: { path: *path, content: { type: string } }
    target: "file/{{ args.path }}"
    observe:
      file: &file { tool: read_text_file, arguments: { path: "{{ args.path }}" }, absent_error: *absent, bind: [text] }
    summary: "{{ observed.file == null ? 'Create' : 'Replace' }} {{ args.path }}"
    diff: { before: "{{ observed.file == null ? '' : observed.file.text }}", after: "{{ args.content }}" }
    apply:
      tool: write_file
      arguments: "{{ args }}"
      # The server raises these before it changes anything. Any other error leaves the write unknown.
      no_effect_error: &refused "^(Error: )?(ENOENT|Parent directory does not exist|Access denied|Destination already exists)"
    recovery: &restore { owner: reviewer, instructions: Put back the content that the review shows. }

  edit_file:
    description: Replace a passage that occurs exactly once in a text file.
    effect: irreversible
    connection: workspace
    args:
      type: object
      required: [path, edits]
      properties:
        path: *path
        edits:
          type: array
          minItems: 1
          maxItems: 1
          items:
            type: object
            required: [oldText, newText]
            properties: { oldText: { type: string, minLength: 1 }, newText: { type: string } }
    target: "file/{{ args.path }}"
    observe:
      file: *file
    let:
      around: observed.file.text.split(args.edits[0].oldText)
    # The server would otherwise pick a match itself, loosely, and rewrite line ends. Then the diff would not be true.
    checks:
      - { require: observed.file != null, else: not_found, message: "There is no file {{ args.path }}." }
      - { require: size(around) == 2, else: no_single_match, message: oldText must occur exactly once in the file. }
      - require: "!(observed.file.text + args.edits[0].newText).contains('\\r')"
        else: carriage_returns
        message: Use write_file for text with carriage returns.
    summary: "Edit {{ args.path }}"
    diff: { before: "{{ observed.file.text }}", after: "{{ around.join(args.edits[0].newText) }}" }
    apply: { tool: edit_file, arguments: "{{ args }}", no_effect_error: *refused }
    recovery: *restore

  move_file:
    description: Move or rename a text file. It never overwrites.
    effect: reversible
    connection: workspace
    args:
      type: object
      required: [source, destination]
      properties: { source: *path, destination: *path }
    target: ["file/{{ args.source }}", "file/{{ args.destination }}"]
    observe:
      source: { <<: *file, arguments: { path: "{{ args.source }}" } }
      destination: { <<: *file, arguments: { path: "{{ args.destination }}" } }
    checks:
      - { require: observed.source != null, else: not_found, message: "There is no file {{ args.source }}." }
      - { require: observed.destination == null, else: exists, message: "{{ args.destination }} exists already." }
    summary: "Move {{ args.source }} to {{ args.destination }}"
    diff: { before: "{{ args.source }}", after: "{{ args.destination }}" }
    apply: { tool: move_file, arguments: "{{ args }}", no_effect_error: *refused }
    undo: { action: move_file, args: { source: "{{ args.destination }}", destination: "{{ args.source }}" } }

  create_directory:
    description: Create a folder.
    effect: irreversible
    connection: workspace
    args: *one_path
    target: "file/{{ args.path }}"
    observe:
      folder: { <<: *file, tool: list_directory }
    checks:
      - { require: observed.folder == null, else: exists, message: "{{ args.path }} exists already." }
    summary: "Create the folder {{ args.path }}"
    apply: { tool: create_directory, arguments: "{{ args }}", no_effect_error: *refused }
    recovery: { owner: reviewer, instructions: Remove the folder. }

# No rule matches a write, so each one asks an approver.
policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
