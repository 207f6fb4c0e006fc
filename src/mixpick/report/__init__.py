"""Tables, figures and pages, which render what the analysis has computed."""
