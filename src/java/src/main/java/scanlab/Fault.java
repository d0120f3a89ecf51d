package scanlab;

import org.apache.hadoop.hbase.TableName;

/**
 * Something that goes wrong with a table's next scan call; docs/reference/scenarios.md says what the client then does.
 * Faults are immutable: {@code Fault.REGION_MOVED.onCall(2)} is a new one.
 */
public final class Fault {
  public static final Fault REPLY_LOST = new Fault("reply_lost");
  public static final Fault LEASE_LAPSED = new Fault("lease_lapsed");
  public static final Fault REGION_MOVED = new Fault("region_moved");
  public static final Fault REGION_SPLIT = new Fault("region_split");
  public static final Fault SERVER_BUSY = new Fault("server_busy");
  public static final Fault READ_ERROR = new Fault("read_error");
  public static final Fault DAMAGED_BLOCK = new Fault("damaged_block");

  private final String kind;
  private final long call;
  private final boolean always;
  private final long millisPerCell;

  private Fault(String kind) {
    this(kind, 1, false, 0);
  }

  private Fault(String kind, long call, boolean always, long millisPerCell) {
    this.kind = kind;
    this.call = call;
    this.always = always;
    this.millisPerCell = millisPerCell;
  }

  /** Moves the server's clock for each cell, so that replies end in heartbeats. Nothing sleeps. */
  public static Fault slowScan(long millisPerCell) {
    return new Fault("slow_scan", 1, false, millisPerCell);
  }

  /** Disturbs the nth scan call from the moment it is armed, counting from 1. */
  public Fault onCall(long nth) {
    return new Fault(kind, nth, always, millisPerCell);
  }

  /** Disturbs every later call too. */
  public Fault always() {
    return new Fault(kind, call, true, millisPerCell);
  }

  Step step(TableName table) {
    return new Step("fault", table).with("kind", kind).with("call", call).with("always", always)
        .with("ms_per_cell", millisPerCell);
  }

  @Override
  public String toString() {
    return kind + (always ? " from call " : " on call ") + call;
  }
}
