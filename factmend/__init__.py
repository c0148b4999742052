"""factmend: a knowledge editing engine."""
