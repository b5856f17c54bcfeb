//! A driver that misbehaves on request, in front of a real one.
