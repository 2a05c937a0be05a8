"""SpecStory's Markdown histories. SpecStory is no host: it saves the chats of Cursor, Copilot and others as files."""
