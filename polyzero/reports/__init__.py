"""The balance report. `measures` finds figures, `wording` says what they mean, and `page` shows both."""
