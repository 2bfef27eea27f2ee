"""What every pipeline needs: files, progress, worker processes and the choice of engine."""
