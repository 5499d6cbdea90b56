"""The tick of RC_RL's dialect. It shares the engine's state and its way of finding contacts, and is compiled apart."""
