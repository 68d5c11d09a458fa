"""What the screens share: state, widgets and the live panel."""
