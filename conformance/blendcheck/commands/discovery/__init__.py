"""Works out a config. Reading a project's files only proposes candidates, and starting them decides."""
