"""A module for each topic of a report. Each gives plain data, and none knows how it is worded or drawn."""
