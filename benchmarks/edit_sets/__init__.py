"""Stand-ins for CounterFact, KnowEdit and ZsRE, in their shapes."""
