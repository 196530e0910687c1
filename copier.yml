# The single definition of the questions, used by the wizard and flags of `whydone init` and by Copier.
# There are no tasks or extensions, so Copier needs no --trust.
_min_copier_version: "9.16"
_subdirectory: templates/project
_answers_file: .whydone/answers.yml
_message_after_copy: Run `whydone init` in the project to add the instruction block and hooks, and to hide a local journal.
_message_after_update: Run `whydone update` to refresh the instruction block and the hooks too.

mode:
  type: str
  help: How should work be logged?
  choices:
    "ask: the agent drafts and asks (recommended)": ask
    "auto: the agent writes and tells me": auto
    "manual: only when I type /log": manual
  default: ask

storage:
  type: str
  help: Who is the journal for?
  choices:
    "committed: the team, through git (recommended)": committed
    "local: only me; git ignores it": local
  default: committed

agents:
  type: str
  help: Which agents?
  multiselect: true
  choices:
    Claude Code: claude
    Codex: codex
    Gemini CLI: gemini
    Copilot CLI: copilot
    Cursor: cursor
    OpenCode: opencode
  default: [claude]

hooks:
  type: str
  help: >-
    Install the hooks? Hooks run `whydone hook` when a session starts, on each prompt, around file reads, edits and
    shell commands, and when a turn ends. They bring back past decisions, deny once a call that adds a rejected
    alternative, and remind the agent to log. They never use the network.
    The agent is also allowed to read and save entries without asking.
  choices:
    "for me: each teammate runs `whydone init` too": me
    "for everyone: committed, so clones and cloud sessions get them": everyone
    "no": "no"
  default: me
  when: false # consent is per machine, so only "everyone" is recorded, as `shared_hooks`

shared_hooks:
  type: bool
  help: Should `whydone init` put Claude Code's hooks in the committed .claude/settings.json?
  default: false

language:
  type: str
  help: Which language are entries written in? Leave it empty for the conversation's.
  default: ""

mcp:
  type: bool
  help: Should `whydone init` register the MCP server?
  default: false

journal_only:
  type: bool
  help: Leave out the skills, because the plugin provides them?
  default: false

skill_prefix:
  type: str
  help: What should the skills be called?
  choices:
    log and recall: ""
    whydone-log and whydone-recall: whydone-
  default: ""

# Computed values for the templates' file names, which must stay short for Windows. They are never asked.
skills:
  type: yaml
  default: [log, recall]
  when: false

skill_paths:
  type: yaml
  default: >-
    [{% for skill in skills if not journal_only %}
    {% if "claude" in agents %}.claude/skills/{{ skill_prefix }}{{ skill }},{% endif %}
    {% if agents | reject("eq", "claude") | list %}.agents/skills/{{ skill_prefix }}{{ skill }},{% endif %}
    {% endfor %}]
  when: false
