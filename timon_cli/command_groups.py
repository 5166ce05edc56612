"""Where each command stands in `timon --help`. A new first word needs a place here."""

# In the order of a first day. Each text fits beside its command in 80 columns.
EVERYDAY = {
    "init": "Set Timon up for the repository that you are in.",
    "task create": "Add a task: timon task create 'Add a --version flag'",
    "plan": "Have an agent turn a spec into tasks, for you to confirm.",
    "run": "Work through the board, and show the progress.",
    "status": "Show what runs, and what waits and why.",
    "inbox": "List all that needs you, each with its cure.",
    "task": "List, read, review, approve, steer or cancel tasks.",
    "report": "Show what landed, or the reason why not.",
    "serve": "Run the web app and the engine.",
    "chat": "Talk to an agent, and answer what it asks.",
    "demo": "Watch three tasks land, with no account and no model.",
    "doctor": "Check the agent CLIs, git and the rest of this machine.",
}

GROUPS = {
    "Board": "board pause resume stop import export project-todo planner series attachment",
    "Spending": "usage budget scorecard",
    "Projects": "project workspace worktree browser index",
    "Agents": "agent backend preset skill mcp-server worker",
    "Missions": "spawn mission stop-scope message memory trace",
    "Automation": "routine trigger pipeline workflow agenda calendar event",
    "Asking you": "ask card notify notification chat-show-media",
    "Terminals": "terminal terminal-view terminal-type terminal-close terminal-propose",
    "Web app": "widgets islands layout nav ui setup onboarding tour",
    "Access": "user token sign-in audit secret http-call git-credential",
    "Machine": "config health backup service plugin mcp completion docs",
}
