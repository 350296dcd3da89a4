"""The processes of `inkstand serve`, and the supervisor that keeps them running."""
