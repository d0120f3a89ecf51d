/** A step that the oracle cannot put to HBase. It is an Error, so that it is never taken for HBase's answer. */
final class Unrecordable extends Error {
  private static final long serialVersionUID = 1;

  Unrecordable(String what) {
    super("the oracle cannot record " + what);
  }
}
