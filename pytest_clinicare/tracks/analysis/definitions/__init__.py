"""For each module of `program_parts`, the sentences that define what it computes, and the mistakes made with it."""
