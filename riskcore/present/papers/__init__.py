"""What each paper says, as a Document. A circulation copy is the same paper, given fewer figures."""
