"""From tasks to legs: anchors, and the routes between them."""
