//! Drivers that misbehave, machines without any, and what must not leak from either.
