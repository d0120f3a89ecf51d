import java.io.IOException;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CallQueueTooBigException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.MetricsConnection;
import org.apache.hadoop.hbase.exceptions.ConnectionClosedException;
import org.apache.hadoop.hbase.ipc.HBaseRpcController;
import org.apache.hadoop.hbase.ipc.NettyRpcClient;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.ScanRequest;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.hbase.thirdparty.com.google.protobuf.BlockingRpcChannel;
import org.apache.hbase.thirdparty.com.google.protobuf.ServiceException;

/** The stock RPC client, with the armed faults between it and the server. HBase makes it by its name. */
public final class Faults extends NettyRpcClient {
  private static final List<String> KINDS = List.of("reply_lost", "server_busy", "lease_lapsed", "region_moved");
  private static final List<Fault> ARMED = new CopyOnWriteArrayList<>();

  private static final class Fault {
    final Server server;
    final TableName table;
    final String kind;
    final boolean always;
    int callsLeft;

    Fault(Server server, TableName table, JsonObject s) {
      this.server = server;
      this.table = table;
      kind = s.get("kind").getAsString();
      always = Json.flag(s, "always", false);
      callsLeft = s.has("call") ? s.get("call").getAsInt() : 1;
    }

    /** Counts the call and does what comes before it. Returns whether its reply is to be lost. */
    boolean meet(ScanRequest call) throws IOException, ReflectiveOperationException {
      if (--callsLeft > 0 || (kind.equals("lease_lapsed") && !call.hasScannerId())) return false;
      if (!always) ARMED.remove(this);
      switch (kind) {
        case "server_busy" -> throw new CallQueueTooBigException();
        case "lease_lapsed" -> server.expireScanners();
        case "region_moved" -> server.move(call);
        default -> { }
      }
      return kind.equals("reply_lost");
    }
  }

  public Faults(Configuration conf, String cluster, SocketAddress local, MetricsConnection metrics,
    Map<String, byte[]> attributes) {
    super(conf, cluster, local, metrics, attributes);
  }

  static void arm(Server server, TableName table, JsonObject s) {
    Fault fault = new Fault(server, table, s);
    if (!KINDS.contains(fault.kind)) throw new Unrecordable("the fault " + fault.kind);
    ARMED.add(fault);
  }

  /** A null table means every table. */
  static void clear(TableName table) {
    ARMED.removeIf(fault -> table == null || fault.table.equals(table));
  }

  @Override
  public BlockingRpcChannel createBlockingRpcChannel(ServerName name, User user, int timeout) {
    BlockingRpcChannel channel = super.createBlockingRpcChannel(name, user, timeout);
    return (method, controller, request, prototype) -> {
      boolean lost = false;
      if (request instanceof ScanRequest call && call.getNumberOfRows() > 0) {
        for (Fault fault : ARMED) {
          try {
            lost |= fault.table.equals(((HBaseRpcController) controller).getTableName()) && fault.meet(call);
          } catch (IOException | ReflectiveOperationException refusal) {
            throw new ServiceException(refusal);
          }
        }
      }
      if (!lost) return channel.callBlockingMethod(method, controller, request, prototype);
      try {
        channel.callBlockingMethod(method, controller, request, prototype);
      } catch (ServiceException refusal) {
        // A refusal is lost like any other reply.
      }
      throw new ServiceException(new ConnectionClosedException("the reply was lost"));
    };
  }
}
