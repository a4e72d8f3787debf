# Gates Claude Code, Codex, Gemini CLI and Cursor. `countersign init --for AGENT` installs this file and the hooks.
# A short list of harmless reads inside the project runs at once, and you are asked about everything else.
# After a change, run `countersign check --cases cases.yaml` here, and restart `countersign serve`.
version: 1

agents:
  claude-code: &agent
    actions: [run_command, edit_files, read_files, use_web, use_tool, housekeeping]
    targets: ["call/*"]
    owner: developer
    handoff: required                  # each session is a task, and rules see context.session and context.project
  codex: *agent
  gemini: *agent
  cursor: *agent

people:
  developer: { roles: [approver, operator, auditor] }

let: { other_command: "false", project_edit: "false" }   # unless an action says otherwise

policy:                                # each action says under `harmless` what needs nobody
  - { name: harmless, when: harmless, then: allow }
  - &ask { name: ask-the-developer, when: "!harmless && !other_command && !project_edit", then: ask, by: requester, expires: 1h }
  # These two ask as well, and let you allow the same again for the rest of the session, with one press.
  - <<: *ask
    name: commands
    when: other_command
    standing: { max: 8h, same: "args.without('call')", covers: this same command }
  - <<: *ask
    name: project-edits
    when: project_edit
    standing: { max: 8h, same: context.project, covers: edits in the project }

x-shared:
  every-action: &every-action
    performed_by: agent
    target: "call/{{ args.call }}"     # a target of its own, so that no call holds up another
    lease: 1h                          # with no word from the agent by then, the outcome is unknown
  call: &call { type: string, pattern: "^[a-z0-9]+$", description: Names this one call. }
  place: &place { enum: [project, hidden, outside, unclear] }
  tool-args: &tool-args
    type: object
    required: [call, tool, input]
    properties:
      call: *call
      tool: { type: string }
      input: &any-object { type: object, additionalProperties: true }

actions:
  run_command:
    <<: *every-action
    description: Run a shell command.
    effect: irreversible
    args:
      type: object
      required: [call, command, cwd, place, project_paths]
      properties:
        call: *call
        command: { type: string }
        cwd: { type: string }
        place: *place
        project_paths: { type: array, items: { type: string }, description: The words that name files of the project. }
        project_folders: { type: array, items: { type: string }, description: Those of them that name folders. }
        hidden_changes: { type: array, items: { type: string }, description: A hidden file has changed. These words name folders with one. }
        other_repository: { type: boolean, description: Git would use another repository than the project's. }
        options: *any-object
    let:
      # Each command must be one of these openings, followed by nothing but files of the project. An opening is its
      # words with a space between them. It names every flag that it allows, since most programs have one that writes.
      # Claude Code's `grep` reads the hidden files of a folder even without -r, so it is given only files.
      harmless: >-
        args.place == 'project' && !has(args.options) && size(args.command) <= 1000 &&
        cel.bind(line, shell(args.command), line.analysed && size(line.redirects) == 0 && size(line.commands) > 0 &&
          line.commands.all(c, size(c.words) <= 30 && range(1, size(c.words) + 1).exists(n,
            range(n, size(c.words)).all(i, c.words[i] in args.project_paths) &&
            cel.bind(opening, range(n).map(i, c.words[i].replace(' ', '_')).join(' '),
              opening.matches(r'^(pwd|cat( -n)?|nl( -ba)?|wc( -[clmw]+)?|ls( -[1AaFhlRrSt]+)*)$') ||
              opening.matches(r'^((head|tail)( -n ?\d+| -\d+)?|sed -n \d+(,\d+)?p)$') ||
              opening.matches(r'^(rg --files|(rg|grep)( -[cFilnvw]+| -[ABC] ?\d+)* [^- ][^ ]*)$') &&
                (c.program == 'rg' || !has(args.project_folders) ||
                  range(n, size(c.words)).all(i, !(c.words[i] in args.project_folders))) ||
              !has(args.other_repository) && (
                opening.matches(r'^git (branch --show-current|status( -s| -b| -sb| --short| --branch| --porcelain)*)$') ||
                opening.matches(r'^git diff( --cached| --staged| --stat| --name-only| --name-status| HEAD)*( --)?$') &&
                  (!has(args.hidden_changes) || opening.matches(' --(stat|name-)') ||
                    n < size(c.words) && range(n, size(c.words)).all(i, !(c.words[i] in args.hidden_changes))) ||
                opening.matches(r'^git log( --oneline| --stat| --graph| -n ?\d+| -\d+)*( --)?$'))))))
      other_command: "!harmless"
      # These come before the command, so that a long one cannot push them out of sight.
      folder: "args.cwd == context.project ? '' : ' in ' + args.cwd"
      flags: "has(args.options) ? ' with ' + args.options.map(name, name).join(', ') : ''"
    summary: "Run{{ folder + flags == '' ? '' : folder + flags + ':' }} {{ args.command }}"
    fold: [call, cwd, project_paths, project_folders]
    recovery: { owner: developer, instructions: Look at what the command did in its folder. }

  edit_files:
    <<: *every-action
    description: Create, change or delete files.
    effect: irreversible
    args:
      type: object
      required: [call, files]
      properties:
        call: *call
        files:
          type: array
          minItems: 1
          items:
            type: object
            required: [path, place, version, before, after]
            properties:
              path: { type: string }
              place: *place
              version: { type: [string, "null"] }
              part: { type: string }
              before: { type: [string, "null"] }
              after: { type: [string, "null"] }
              after_version: { type: string }
    let:
      harmless: "false"
      # Not a hidden file, such as .env or a hook of git, and not a deletion.
      project_edit: "!harmless && args.files.all(f, f.place == 'project' && f.after != null)"
      names: >-
        args.files.map(f, (f.before == null ? 'create ' : f.after == null ? 'delete ' : 'change ') +
          (f.path.startsWith(context.project + '/') ? f.path.substring(size(context.project) + 1) : f.path) +
          (has(f.part) ? ' (' + f.part + ')' : ''))
    summary: "Files: {{ names.join(', ') }}"
    diff:
      before: "{{ size(args.files) > 1 ? args.files.map(f, {'path': f.path, 'text': f.before}) : args.files[0].before == null ? '' : args.files[0].before }}"
      after: "{{ size(args.files) > 1 ? args.files.map(f, {'path': f.path, 'text': f.after}) : args.files[0].after == null ? '' : args.files[0].after }}"
    fold: [call, files]
    recovery: { owner: developer, instructions: Put back the old text from the diff or from git. }

  read_files:
    <<: *every-action
    description: Read, list or search files.
    effect: read
    args:
      type: object
      required: [call, tool, input, files]
      properties:
        call: *call
        tool: { type: string }
        input: *any-object
        files:
          type: array
          minItems: 1
          items: { type: object, required: [path, place], properties: { path: { type: string }, place: *place } }
    let:
      harmless: args.files.all(f, f.place == 'project')
      names: >-
        args.files.filter(f, f.place != 'project' || args.files.all(other, other.place == 'project')).map(f,
          f.path.startsWith(context.project + '/') ? f.path.substring(size(context.project) + 1) : f.path)
    summary: "{{ has(args.input.pattern) ? 'Search' : 'Read' }} {{ names.join(', ') }}"

  use_web:
    <<: *every-action
    description: Fetch a page or search the web.
    effect: irreversible               # an address or a query can carry data out
    args: *tool-args
    let: { harmless: "false" }
    summary: "Use the web: {{ args.input }}"
    recovery: { owner: developer, instructions: Replace any secret that the request held. }

  use_tool:
    <<: *every-action
    description: Call a tool of an MCP server, or any tool that the hook does not know.
    effect: irreversible
    args: *tool-args
    let: { harmless: "false" }
    summary: "Use the tool {{ args.tool }}"
    recovery: { owner: developer, instructions: Look at what the tool did. }

  housekeeping:
    <<: *every-action
    description: Keep a to-do list, ask the user a question, or read what an earlier call printed.
    effect: read
    args: *tool-args
    let: { harmless: "true" }
    summary: "Housekeeping with {{ args.tool }}"
