"""The paths and settings of each supported agent. The installed content is in `templates/shared/<name>/`."""

from whydone.records import Record


class AgentPaths(Record):
    """POSIX paths, relative to the project root or to the user's home directory."""

    skills: str
    primary_instructions: tuple[str, ...]  # the agent loads each one that exists; whydone creates the first
    hooks: str
    mcp: str
    settings: tuple[str, ...] = ()  # files that can contain the `Agent.*_setting` keys, highest priority first
    override_instructions: str = ""  # loaded instead of all the others
    fallback_instructions: tuple[str, ...] = ()  # loaded only if there is no primary or local file
    local_instructions: str = ""  # one user's additions, in which whydone writes nothing
    legacy_instructions: tuple[str, ...] = ()  # what some clients load while there is no primary file

    @property
    def instructions(self) -> tuple[str, ...]:
        """The files that can get the instruction block under the agent's default settings."""
        names = (*self.primary_instructions, *self.fallback_instructions, self.override_instructions)
        return tuple(filter(None, names))


class Agent(Record):
    name: str
    title: str
    project_paths: AgentPaths
    user_paths: AgentPaths
    detection_paths: tuple[str, ...]  # a project that contains any of these uses the agent
    private_instructions: str = ""  # a whydone-owned instructions file; if empty, `session-start` injects the text
    follows_imports: bool = False  # `@path` in an instruction file loads that file
    instructions_setting: tuple[str, ...] = ()  # key path that replaces `primary_instructions`
    fallback_instructions_setting: tuple[str, ...] = ()  # key path that replaces `fallback_instructions`
    instructions_limit_setting: tuple[str, int] | None = None  # (key, default) for the bytes that the agent loads
    skills_home_variable: str = ""  # replaces the home directory in `user_paths.skills`, for this agent only
    hooks_are_per_machine: bool = False
    shared_hooks_path: str = ""  # the committed alternative to a per-machine hooks file
    permissions_template: str = ""  # permissions that are installed with the hooks
    allows_comments: bool = False  # in its JSON settings
    trust_notice: str = ""  # what the user must approve before the hooks run
    disable_hooks_setting: tuple[tuple[str, ...], bool] | None = None  # (key path, value that disables all hooks)
    plugin_setting: tuple[str, ...] = ()  # key path that is true if the whydone plugin is enabled
    plugin_removal_command: str = ""
    hook_trust_setting: tuple[str, ...] = ()  # key path of the approved handlers, as "SOURCE:event_name:INDEX:INDEX"
    minimum_version: tuple[int, ...] = ()  # of the client, for it to load the hooks
    disabled_servers_setting: str = ""  # key that lists the disabled MCP servers
    invocation_prefix: str = "/"  # typed before a skill's name


_SUPPORTED_AGENTS = (
    Agent(
        name="claude",
        title="Claude Code",
        project_paths=AgentPaths(
            skills=".claude/skills",
            primary_instructions=("CLAUDE.md", ".claude/CLAUDE.md"),
            fallback_instructions=("AGENTS.md", ".claude/AGENTS.md"),
            local_instructions="CLAUDE.local.md",
            hooks=".claude/settings.local.json",
            mcp=".mcp.json",
            settings=(".claude/settings.local.json", ".claude/settings.json"),
        ),
        user_paths=AgentPaths(
            skills=".claude/skills",
            primary_instructions=(".claude/CLAUDE.md",),
            hooks=".claude/settings.json",
            mcp=".claude.json",
            settings=(".claude/settings.json",),
        ),
        detection_paths=(".claude", "CLAUDE.md"),
        private_instructions=".claude/rules/whydone.md",
        follows_imports=True,
        hooks_are_per_machine=True,
        shared_hooks_path=".claude/settings.json",
        permissions_template="shared/claude/permissions.json",
        disable_hooks_setting=(("disableAllHooks",), True),
        plugin_setting=("enabledPlugins", "whydone@whydone"),
        plugin_removal_command="claude plugin disable whydone@whydone --scope local",
        disabled_servers_setting="disabledMcpjsonServers",
        trust_notice="Claude Code runs the hooks from its next session, once you trust this directory.",
    ),
    Agent(
        name="codex",
        title="Codex",
        project_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=("AGENTS.md",),
            override_instructions="AGENTS.override.md",
            legacy_instructions=("CLAUDE.md",),
            hooks=".codex/hooks.json",
            mcp=".codex/config.toml",
            settings=(".codex/config.toml",),
        ),
        user_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=(".codex/AGENTS.md",),
            override_instructions=".codex/AGENTS.override.md",
            hooks=".codex/hooks.json",
            mcp=".codex/config.toml",
            settings=(".codex/config.toml",),
        ),
        detection_paths=(".codex",),
        fallback_instructions_setting=("project_doc_fallback_filenames",),
        instructions_limit_setting=("project_doc_max_bytes", 32_768),
        disable_hooks_setting=(("features", "hooks"), False),
        plugin_setting=("plugins", "whydone@whydone", "enabled"),
        plugin_removal_command="codex plugin remove whydone@whydone",
        hook_trust_setting=("hooks", "state"),
        trust_notice="Codex skips the hooks in silence until you trust them: start `codex` once and accept its prompt.",
        invocation_prefix="$",  # /log would complete to /logout
    ),
    Agent(
        name="gemini",
        title="Gemini CLI",
        project_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=("GEMINI.md",),
            hooks=".gemini/settings.json",
            mcp=".gemini/settings.json",
            settings=(".gemini/settings.json",),
        ),
        user_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=(".gemini/GEMINI.md",),
            hooks=".gemini/settings.json",
            mcp=".gemini/settings.json",
            settings=(".gemini/settings.json",),
        ),
        detection_paths=(".gemini", "GEMINI.md"),
        follows_imports=True,
        instructions_setting=("context", "fileName"),
        skills_home_variable="GEMINI_CLI_HOME",
        disable_hooks_setting=(("hooksConfig", "enabled"), False),
        allows_comments=True,
        trust_notice="Gemini CLI runs the hooks once you trust this directory, in sessions that start in its root.",
    ),
    Agent(
        name="copilot",
        title="Copilot CLI",
        project_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=("AGENTS.md", "CLAUDE.md"),
            hooks=".github/hooks/whydone.json",
            mcp=".mcp.json",
            settings=(".github/copilot/settings.json",),
        ),
        user_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=(".copilot/copilot-instructions.md",),
            hooks=".copilot/hooks/whydone.json",
            mcp=".copilot/mcp-config.json",
            settings=(".copilot/settings.json",),
        ),
        detection_paths=(".github/copilot-instructions.md", ".github/hooks", ".github/skills"),
        private_instructions=".claude/rules/whydone.md",
        disable_hooks_setting=(("disableAllHooks",), True),
        plugin_setting=("enabledPlugins", "whydone@whydone"),
        plugin_removal_command="copilot plugin uninstall whydone@whydone",
        trust_notice="Copilot CLI runs the hooks once you trust this directory.",
    ),
    Agent(
        name="cursor",
        title="Cursor",
        project_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=("AGENTS.md",),
            legacy_instructions=("CLAUDE.md",),
            hooks=".cursor/hooks.json",
            mcp=".cursor/mcp.json",
        ),
        user_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=(),
            hooks=".cursor/hooks.json",
            mcp=".cursor/mcp.json",
        ),
        detection_paths=(".cursor", ".cursorrules"),
        private_instructions=".cursor/rules/whydone.mdc",
        trust_notice="Cursor runs the hooks once you trust this workspace.",
    ),
    Agent(
        name="opencode",
        title="OpenCode",
        project_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=("AGENTS.md",),
            legacy_instructions=("CLAUDE.md",),
            hooks=".opencode/plugins/whydone.js",
            mcp="opencode.json",
        ),
        user_paths=AgentPaths(
            skills=".agents/skills",
            primary_instructions=(".config/opencode/AGENTS.md",),
            legacy_instructions=(".claude/CLAUDE.md",),
            hooks=".config/opencode/plugins/whydone.js",
            mcp=".config/opencode/opencode.json",
        ),
        detection_paths=(".opencode", "opencode.json", "opencode.jsonc"),
        allows_comments=True,
        minimum_version=(1, 18, 29),
        trust_notice="OpenCode loads the hooks as a plugin from its next session, without asking.",
    ),
)
AGENTS = {agent.name: agent for agent in _SUPPORTED_AGENTS}

# Paths in the home directory that an environment variable relocates: name -> (variable, path relative to its value).
RELOCATABLE_HOME_PATHS = {
    ".claude": ("CLAUDE_CONFIG_DIR", ""),
    ".claude.json": ("CLAUDE_CONFIG_DIR", ".claude.json"),
    ".codex": ("CODEX_HOME", ""),
    ".gemini": ("GEMINI_CLI_HOME", ".gemini"),
    ".copilot": ("COPILOT_HOME", ""),
    ".config": ("XDG_CONFIG_HOME", ""),
}

SKILLS = ("log", "recall")
SKILL_PREFIXES = ("", "whydone-")  # the second is used if the user has a skill with the unprefixed name


def list_skill_paths() -> list[str]:
    """Return every project-relative path at which a whydone skill can be installed."""
    directories = dict.fromkeys(agent.project_paths.skills for agent in _SUPPORTED_AGENTS)
    return [
        f"{directory}/{prefix}{skill}/SKILL.md"
        for directory in directories
        for prefix in SKILL_PREFIXES
        for skill in SKILLS
    ]
