pytest_plugins = ["pytester", "tests.sessions", "tests.agents.fixtures", "tests.tracks.fixtures"]
