"""From a reading to a verdict. Nothing here sees pixels or does I/O."""
