package scanlab;

/** The kind of call to which counters are booked. */
public enum Traffic {
  ALL,
  GETS,
  SCANS,
  /** Writes, flushes and compactions. */
  OTHER
}
