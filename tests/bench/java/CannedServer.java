import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.RegionLocations;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.shaded.protobuf.generated.RPCProtos.CellBlockMeta;
import org.apache.hadoop.hbase.shaded.protobuf.generated.RPCProtos.RequestHeader;
import org.apache.hadoop.hbase.shaded.protobuf.generated.RPCProtos.ResponseHeader;
import org.apache.hadoop.hbase.util.Bytes;

/** A server that does no work: it answers every call with row 0. What a get takes here is the client's and the kernel's. */
final class CannedServer {
  private static final int PREAMBLE_SIZE = 6;

  private CannedServer() {}

  /** A table of that one row, which the connection is told lies on such a server. */
  static BenchTable tableFor(Connection connection) throws IOException {
    ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    Thread thread = new Thread(() -> {
      try (port; Socket client = port.accept()) {
        serve(client);
      } catch (IOException e) {
        // The client has hung up. If it had not finished, it says so itself.
      }
    });
    thread.setDaemon(true);
    thread.start();
    TableName name = TableName.valueOf("canned");
    ((ClusterConnection) connection).cacheLocation(name, new RegionLocations(new HRegionLocation(
        RegionInfoBuilder.newBuilder(name).build(), ServerName.valueOf("127.0.0.1", port.getLocalPort(), 1))));
    return new BenchTable(connection, name.getNameAsString(), 1);
  }

  private static void serve(Socket client) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    ClientProtos.GetResponse.newBuilder()
        .setResult(ClientProtos.Result.newBuilder().setAssociatedCellCount(Rows.QUALIFIERS.length)).build()
        .writeDelimitedTo(body);
    int cellsAt = body.size();
    for (Cell cell : Rows.put(0).getFamilyCellMap().get(Rows.FAMILY)) {
      body.write(Bytes.toBytes(cell.getSerializedSize()));
      KeyValueUtil.oswrite(cell, body, false);
    }
    byte[] rest = body.toByteArray();
    CellBlockMeta cells = CellBlockMeta.newBuilder().setLength(rest.length - cellsAt).build();

    client.setTcpNoDelay(true);
    DataInputStream in = new DataInputStream(new BufferedInputStream(client.getInputStream()));
    in.readNBytes(PREAMBLE_SIZE);
    in.readNBytes(in.readInt());
    while (true) {
      byte[] call = in.readNBytes(in.readInt()); // a short header follows its length, in one byte
      int id = RequestHeader.parser().parseFrom(call, 1, call[0]).getCallId();
      byte[] header = ResponseHeader.newBuilder().setCallId(id).setCellBlockMeta(cells).build().toByteArray();
      int size = 1 + header.length + rest.length;
      client.getOutputStream().write(
          ByteBuffer.allocate(Integer.BYTES + size).putInt(size).put((byte) header.length).put(header).put(rest).array());
    }
  }
}
