# countersign check --cases cases.yaml
cases:
  - &run
    name: git status needs nobody
    agent: claude-code
    context: { session: s1, project: /home/dana/shop }
    action: run_command
    args: &here { call: c1, command: git status, cwd: /home/dana/shop, place: project, project_paths: [] }
    expect: allow
  - { <<: *run, name: a search of the project needs nobody, expect: allow,
      args: { <<: *here, command: "rg -n 'to do' src | head -n 20", project_paths: [src] } }
  - { <<: *run, name: some lines of a file need nobody, expect: allow,
      args: { <<: *here, command: "sed -n 1,80p README.md", project_paths: [README.md] } }
  - { <<: *run, name: a second command is judged too, expect: ask,
      args: { <<: *here, command: "git status; rm -r src", project_paths: [src] } }
  - { <<: *run, name: what cannot be analysed asks, expect: ask,
      args: { <<: *here, command: "ls $(rm -r src)", project_paths: [src] } }
  - { <<: *run, name: a redirection asks, expect: ask,
      args: { <<: *here, command: "ls > files.txt" } }
  - { <<: *run, name: tests run code and so they ask, expect: ask,
      args: { <<: *here, command: "npm test" } }
  - { <<: *run, name: a flag that writes asks, expect: ask,
      args: { <<: *here, command: "git diff --output=notes.txt" } }
  - { <<: *run, name: a flag that runs a program asks, expect: ask,
      args: { <<: *here, command: "rg --pre ./unpack todo src", project_paths: [./unpack, src] } }
  - { <<: *run, name: find asks, expect: ask,
      args: { <<: *here, command: "find . -exec rm '{}' +", project_paths: [.] } }
  - { <<: *run, name: a file outside the project asks, expect: ask,
      args: { <<: *here, command: "cat ../other/notes.txt" } }
  - { <<: *run, name: a search outside the project asks, expect: ask,
      args: { <<: *here, command: "rg token /home/dana/.config/countersign" } }
  - { <<: *run, name: a command outside the project asks, expect: ask,
      args: { <<: *here, command: "ls", cwd: /home/dana, place: outside } }
  - { <<: *run, name: grep of a folder could show a hidden file, expect: ask,
      args: { <<: *here, command: "grep KEY .", project_paths: [.], project_folders: [.] } }
  - { <<: *run, name: a diff that would show a hidden file asks, expect: ask,
      args: { <<: *here, command: "git diff", hidden_changes: [] } }
  - { <<: *run, name: git in another repository asks, expect: ask,
      args: { <<: *here, command: "git status", other_repository: true } }

  - { <<: *run, name: a read in the project needs nobody, action: read_files, expect: allow,
      args: { call: c1, tool: Read, input: {}, files: [{ path: /home/dana/shop/README.md, place: project }] } }
  - { <<: *run, name: a hidden file asks, action: read_files, expect: ask,
      args: { call: c1, tool: Read, input: {}, files: [{ path: /home/dana/shop/.env, place: hidden }] } }
  - { <<: *run, name: an edit asks, action: edit_files, expect: ask,
      args: { call: c1, files: [{ path: /home/dana/shop/a.txt, place: project, version: null, before: null, after: hi }] } }
  - { <<: *run, name: the web asks, action: use_web, expect: ask,
      args: { call: c1, tool: WebFetch, input: { url: "https://example.com" } } }
  - { <<: *run, name: an unknown tool asks, action: use_tool, expect: ask,
      args: { call: c1, tool: mcp__github__create_issue, input: { title: Hello } } }
