pytest_plugins = ["pytester", "tests.sessions"]
