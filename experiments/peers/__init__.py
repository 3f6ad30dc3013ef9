"""polyzero beside Pgx with mctx, and OpenSpiel, in Connect Four on one core."""
