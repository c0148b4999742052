"""Tables, wherever they come from: one path from rows of cells to rows of facts."""
