"""Steps, branches, breakpoints and watches."""
