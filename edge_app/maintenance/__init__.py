"""Work beside the running line: the doctor, users, tokens and exports."""
