"""What `import labelgate` gives to other programs, and the command line is built on."""
