"""The link to the line's PLC."""
