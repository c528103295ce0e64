pytest_plugins = ["pytester", "tests.forking", "tests.sessions", "tests.agents.fixtures", "tests.tracks.fixtures"]
