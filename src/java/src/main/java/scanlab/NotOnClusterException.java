package scanlab;

/** A real cluster lacks this control. The JUnit extension and rule then skip the test, with this message. */
public final class NotOnClusterException extends UnsupportedOperationException {
  private static final long serialVersionUID = 1;

  NotOnClusterException(String reason) {
    super("not on a real cluster: " + reason);
  }
}
