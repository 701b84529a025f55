"""Native code: its libraries, threads and plans. Nothing else in opreg touches cffi."""
