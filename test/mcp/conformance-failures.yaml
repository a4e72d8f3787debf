# By revision: a reason, then the scenarios or single checks that fail or warn for it.
# The test fails on any other failure or warning, and on an entry that no longer fails.
2025-11-25:
  The gateway offers tools only, and declares no resources, prompts or completion:
    - completion-complete
    - prompts-get-embedded-resource
    - prompts-get-simple
    - prompts-get-with-args
    - prompts-get-with-image
    - prompts-list
    - resources-list
    - resources-read-binary
    - resources-read-text
    - resources-subscribe
    - resources-templates-read
    - resources-unsubscribe
  Logging is not declared, since a target's log lines are not the agent's to read:
    - logging-set-level
    - tools-call-with-logging
  A tool may not ask the client for input, since what runs must be what was reviewed:
    - elicitation-sep1034-defaults
    - elicitation-sep1330-enums
    - tools-call-elicitation
    - tools-call-sampling
  Warnings only. There are no resumable streams, so that any instance can take a retry:
    - server-sse-polling:server-sse-priming-event
    - server-sse-polling:server-sse-retry-field

2026-07-28:
  The gateway offers tools only, and declares no resources, prompts or completion:
    - caching:sep-2549-prompts-list-caching-hints
    - caching:sep-2549-resources-list-caching-hints
    - caching:sep-2549-resources-templates-list-caching-hints
    - completion-complete
    - input-required-result-non-tool-request
    - prompts-get-embedded-resource
    - prompts-get-simple
    - prompts-get-with-args
    - prompts-get-with-image
    - prompts-list
    - resources-list
    - resources-read-binary
    - resources-read-text
    - resources-templates-read
    - sep-2164-resource-not-found
  A tool may not ask the client for input, since what runs must be what was reviewed:
    - input-required-result-basic-elicitation
    - input-required-result-basic-list-roots
    - input-required-result-basic-sampling
    - input-required-result-capability-check
    - input-required-result-ignore-extra-params
    - input-required-result-missing-input-response
    - input-required-result-multi-round
    - input-required-result-multiple-input-requests
    - input-required-result-request-state
    - input-required-result-result-type
    - input-required-result-tampered-state
    - tasks-mrtr-composition
    - tasks-mrtr-input
  No tool needs a capability of the client, and none needs tasks, so there is no such refusal to test:
    - server-stateless:sep-2575-server-rejects-undeclared-capability
    - server-stateless:sep-2575-missing-capability-http-400
    - tasks-required-task-error
  No listed tool has x-mcp-header, which would copy private arguments into headers that proxies log:
    - http-custom-header-server-validation
  A root allOf is listed as one plain object, since models' APIs refuse it. It is still enforced:
    - json-schema-2020-12:sep-2106-composition-keywords-preserved
  No task ends as failed, since an upstream's protocol error is a result that the model should read:
    - tasks-lifecycle:sep-2663-tasks-get-status-failed
