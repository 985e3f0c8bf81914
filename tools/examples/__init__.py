"""Pictures that a script draws, for the page to open on."""
