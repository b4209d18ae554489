import graphmdl


def test_help_groups_the_commands_and_cuts_no_line_short(command_line):
    text = command_line("--help")
    assert text.index("Watch a graph:") < text.index("\n  schedule ") < text.index("Keep graphs in Neo4j:")
    assert "..." not in text.partition("\n")[2] + command_line("schedule --help").partition("\n")[2]


def test_dir_lists_the_public_names():
    assert {"mine", "schema_of", "Summary", "PatternCounts"} <= set(dir(graphmdl))
    assert all(hasattr(graphmdl, name) and not name.startswith("_") for name in dir(graphmdl))
