package scanlab.coprocessor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HConstants.OperationStatusCode;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.TagUtil;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.exceptions.FailedSanityCheckException;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.regionserver.OperationStatus;
import org.apache.hadoop.hbase.regionserver.Region.Operation;
import org.apache.hadoop.hbase.regionserver.Region.RowLock;
import org.apache.hadoop.hbase.regionserver.RegionCoprocessorHost;
import org.apache.hadoop.hbase.regionserver.WrongRegionException;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.Action;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.MultiRequest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.MultiResponse;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.MutationProto;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.RegionAction;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.RegionActionResult;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.apache.hadoop.hbase.wal.WALEdit;
import org.apache.hadoop.hbase.wal.WALKeyImpl;
import org.apache.hbase.thirdparty.com.google.protobuf.ByteString;

/**
 * Takes mutations through their hooks. These come in HBase's order: prePut and its kin for each; then, with the rows
 * locked and the cells stamped, preBatchMutate, preWALAppend and postBatchMutate; then, with the cells visible and the
 * locks released, postPut and its kin, and postBatchMutateIndispensably. The engine gets only finished cells.
 */
final class Batch {
  private final Writes writes;
  private final LabRegion region;
  private final RegionCoprocessorHost host;
  private final boolean atomic;

  /** These three are shared with the hooks. A mutation is pending while its status is NOT_RUN. */
  private final Mutation[] mutations;
  private final OperationStatus[] statuses;
  private final WALEdit[] hooksEdits;

  /** Each mutation's cells by family: its own, or what an increment or an append has computed. */
  private final List<Map<byte[], List<Cell>>> cells;
  private final Result[] results;
  private final List<RowLock> locks = new ArrayList<>();
  private Collection<byte[]> rowsToLock;
  private WALEdit logged;

  Batch(Writes writes, Mutation[] mutations, boolean atomic) {
    this.writes = writes;
    this.mutations = mutations;
    this.atomic = atomic;
    region = writes.region;
    host = region.getCoprocessorHost();
    statuses = new OperationStatus[mutations.length];
    Arrays.fill(statuses, OperationStatus.NOT_RUN);
    hooksEdits = new WALEdit[mutations.length];
    results = new Result[mutations.length];
    cells = new ArrayList<>(Collections.nCopies(mutations.length, null));
  }

  static boolean isDelta(Mutation mutation) {
    return mutation instanceof Increment || mutation instanceof Append;
  }

  /** In place of the mutations' own rows. */
  Batch locking(Collection<byte[]> rows) {
    rowsToLock = rows;
    return this;
  }

  OperationStatus[] run() throws IOException {
    return region.during(Operation.BATCH_MUTATE, () -> {
      writes.checkWritable();
      for (int i = 0; i < mutations.length; i++) {
        announce(i);
        if (isPending(i)) {
          admit(i);
        }
      }
      int most = atomic ? mutations.length : region.settings.getInt("hbase.regionserver.minibatch.size", 20000);
      for (int first = 0, end = 0; first < mutations.length; first = end) {
        for (int pending = 0; end < mutations.length && pending < most; end++) {
          pending += isPending(end) ? 1 : 0;
        }
        write(first, end);
      }
      return statuses;
    });
  }

  private boolean isPending(int index) {
    return statuses[index].getOperationStatusCode() == OperationStatusCode.NOT_RUN;
  }

  private List<Integer> pending(int first, int end) {
    List<Integer> pending = new ArrayList<>();
    for (int i = first; i < end; i++) {
      if (isPending(i)) {
        pending.add(i);
      }
    }
    return pending;
  }

  // ---- Before the locks ----

  private void announce(int index) throws IOException {
    Mutation mutation = mutations[index];
    WALEdit edit = new WALEdit();
    if (isDelta(mutation)) {
      Result instead = mutation instanceof Increment ? host.preIncrement((Increment) mutation, edit)
          : host.preAppend((Append) mutation, edit);
      statuses[index] = instead == null ? OperationStatus.NOT_RUN : success(instead);
    } else {
      spellOutRowDelete(mutation);
      boolean bypassed =
          mutation instanceof Put ? host.prePut((Put) mutation, edit) : host.preDelete((Delete) mutation, edit);
      statuses[index] = bypassed ? OperationStatus.SUCCESS : OperationStatus.NOT_RUN;
    }
    hooksEdits[index] = edit.isEmpty() ? null : edit;
  }

  private void spellOutRowDelete(Mutation mutation) {
    if (mutation instanceof Delete && mutation.isEmpty()) {
      for (byte[] family : region.getTableDescriptor().getColumnFamilyNames()) {
        ((Delete) mutation).addFamily(family, mutation.getTimestamp());
      }
    }
  }

  private void admit(int index) throws IOException {
    try {
      check(mutations[index]);
      cells.set(index, mutations[index].getFamilyCellMap());
    } catch (NoSuchColumnFamilyException | FailedSanityCheckException | WrongRegionException e) {
      if (atomic) {
        throw e;
      }
      statuses[index] = new OperationStatus(e instanceof NoSuchColumnFamilyException ? OperationStatusCode.BAD_FAMILY
          : OperationStatusCode.SANITY_CHECK_FAILURE, e.getMessage());
    }
  }

  private void check(Mutation mutation) throws IOException {
    region.checkRowIsHere(mutation.getRow());
    spellOutRowDelete(mutation);
    region.checkFamilies(mutation.getFamilyCellMap().keySet());
    if (mutation instanceof Put) {
      region.checkTimestamps(mutation.getFamilyCellMap(), EnvironmentEdgeManager.currentTime());
    }
  }

  // ---- Under the locks ----

  private void write(int first, int end) throws IOException {
    List<Integer> ready = pending(first, end);
    MiniBatchOperationInProgress<Mutation> batch =
        new MiniBatchOperationInProgress<>(mutations, statuses, hooksEdits, first, end, ready.size());
    boolean written = false;
    logged = null;
    try {
      if (!ready.isEmpty()) {
        lock(ready);
        prepare(batch, ready);
        host.preBatchMutate(batch);
        for (int index : pending(first, end)) {
          adopt(index, batch.getOperationsFromCoprocessors(index - first));
        }
        commit(batch, pending(first, end));
        region.regions.nonces.remember(writes.nonceGroup, writes.nonce, results);
        written = true;
      }
    } finally {
      locks.forEach(RowLock::release);
      locks.clear();
      for (int index : pending(first, end)) {
        statuses[index] = !written ? OperationStatus.FAILURE
            : isDelta(mutations[index]) ? success(results[index]) : OperationStatus.SUCCESS;
      }
      // A coprocessor that has been stopped meanwhile hears no more.
      if (!region.isClosed()) {
        conclude(first, end);
        host.postBatchMutateIndispensably(batch, written);
      }
    }
  }

  private void lock(List<Integer> ready) throws IOException {
    for (byte[] row : rowsToLock != null ? rowsToLock : rowsOf(ready)) {
      locks.add(region.lock(row, !atomic));
    }
  }

  private Collection<byte[]> rowsOf(List<Integer> indexes) {
    Collection<byte[]> rows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    indexes.forEach(index -> rows.add(mutations[index].getRow()));
    return rows;
  }

  private void prepare(MiniBatchOperationInProgress<Mutation> batch, List<Integer> ready) throws IOException {
    Result[] earlier = region.regions.nonces.find(writes.nonceGroup, writes.nonce);
    List<Mutation> chosen = new ArrayList<>();
    ready.forEach(index -> chosen.add(mutations[index]));
    Map<byte[], Long> times = timesFor(region, chosen);
    for (int index : ready) {
      Mutation mutation = mutations[index];
      long now = times.getOrDefault(mutation.getRow(), 0L);
      if (!isDelta(mutation)) {
        stamp(mutation, now);
      } else if (earlier != null && index < earlier.length && earlier[index] != null) {
        // HBase reads the result again, which hooks see as the opening and the use of a scanner.
        region.during(Operation.SCAN, () -> null);
        statuses[index] = region.during(Operation.SCAN, () -> success(earlier[index]));
      } else {
        compute(index, now);
      }
      if (isPending(index)) {
        addTimeToLive(cells.get(index), mutation);
        count(batch, mutation);
      }
    }
  }

  private static void count(MiniBatchOperationInProgress<Mutation> batch, Mutation mutation) {
    batch.addCellCount(mutation.size());
    if (mutation instanceof Put) {
      batch.incrementNumOfPuts();
    } else if (mutation instanceof Delete) {
      batch.incrementNumOfDeletes();
    } else if (mutation instanceof Increment) {
      batch.incrementNumOfIncrements();
    } else {
      batch.incrementNumOfAppends();
    }
  }

  /** By row, for those mutations that take the server's time. */
  private static Map<byte[], Long> timesFor(LabRegion region, List<Mutation> mutations) throws IOException {
    Map<byte[], Long> times = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (Mutation mutation : mutations) {
      if (isDelta(mutation) || flatten(mutation.getFamilyCellMap()).stream()
          .anyMatch(cell -> cell.getTimestamp() == HConstants.LATEST_TIMESTAMP)) {
        times.put(mutation.getRow(), 0L);
      }
    }
    List<byte[]> rows = new ArrayList<>(times.keySet());
    List<Long> given = rows.isEmpty() ? null : region.engine.stamp(region.specifier, rows);
    for (int i = 0; i < rows.size(); i++) {
      times.put(rows.get(i), given.get(i));
    }
    return times;
  }

  /** After a check, puts are stamped before their hooks run, and never earlier than the checked cell. */
  static void stampPuts(LabRegion region, List<Mutation> mutations, long checkedTime) throws IOException {
    List<Mutation> puts = new ArrayList<>(mutations);
    puts.removeIf(mutation -> !(mutation instanceof Put));
    Map<byte[], Long> times = timesFor(region, puts);
    for (Mutation put : puts) {
      for (Cell cell : flatten(put.getFamilyCellMap())) {
        PrivateCellUtil.updateLatestStamp(cell, Math.max(checkedTime, times.getOrDefault(put.getRow(), 0L)));
      }
    }
  }

  /** The Nth marker for a column's newest version takes the timestamp of the Nth newest. */
  @SuppressWarnings("deprecation") // the hook
  private void stamp(Mutation mutation, long now) throws IOException {
    Map<byte[], Integer> markers = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (Cell cell : flatten(mutation.getFamilyCellMap())) {
      if (mutation instanceof Delete && cell.getType() == Cell.Type.Delete
          && cell.getTimestamp() == HConstants.LATEST_TIMESTAMP) {
        byte[] family = CellUtil.cloneFamily(cell);
        byte[] qualifier = CellUtil.cloneQualifier(cell);
        int nth = markers.merge(CellUtil.makeColumn(family, qualifier), 1, Integer::sum);
        Get versions = new Get(mutation.getRow()).addColumn(family, qualifier).readVersions(nth);
        if (host.prePrepareTimeStampForDeleteVersion(mutation, cell, Bytes.toBytes(now), versions)) {
          continue;
        }
        Result found = region.readRow(versions, Door.Caller.REGION);
        if (found.size() >= nth) {
          PrivateCellUtil.setTimestamp(cell, found.rawCells()[nth - 1].getTimestamp());
        }
      }
      PrivateCellUtil.updateLatestStamp(cell, now);
    }
  }

  private void compute(int index, long now) throws IOException {
    Mutation mutation = mutations[index];
    boolean returns = mutation instanceof Increment ? ((Increment) mutation).isReturnResults()
        : ((Append) mutation).isReturnResults();
    Result instead = mutation instanceof Increment ? host.preIncrementAfterRowLock((Increment) mutation)
        : host.preAppendAfterRowLock((Append) mutation);
    if (instead != null) {
      statuses[index] = success(returns ? instead : Result.EMPTY_RESULT);
      return;
    }
    List<Cell> returned = new ArrayList<>();
    cells.set(index, Deltas.apply(region, mutation, now, returned));
    results[index] = returns ? Result.create(returned) : Result.EMPTY_RESULT;
  }

  private static void addTimeToLive(Map<byte[], List<Cell>> cells, Mutation mutation) {
    if (mutation.getTTL() == Long.MAX_VALUE) {
      return;
    }
    for (List<Cell> family : cells.values()) {
      family.replaceAll(cell ->
          PrivateCellUtil.createCell(cell, TagUtil.carryForwardTTLTag(TagUtil.carryForwardTags(cell), mutation.getTTL())));
    }
  }

  /** What preBatchMutate has added is written with the mutation, and as in HBase is not stamped. */
  private void adopt(int index, Mutation[] added) throws IOException {
    for (Mutation extra : added == null ? new Mutation[0] : added) {
      check(extra);
      locks.add(region.lock(extra.getRow(), true));
      addTimeToLive(extra.getFamilyCellMap(), mutations[index]);
      extra.getFamilyCellMap().forEach((family, more) ->
          cells.get(index).computeIfAbsent(family, absent -> new ArrayList<>()).addAll(more));
    }
  }

  /** In HBase postBatchMutate runs when the cells are safe but cannot be seen, so it is too late to stop them. */
  private void commit(MiniBatchOperationInProgress<Mutation> batch, List<Integer> ready) throws IOException {
    RegionAction.Builder action = RegionAction.newBuilder().setRegion(region.specifier).setAtomic(true);
    List<Cell> block = new ArrayList<>();
    for (int index : ready) {
      log(index);
      Map<byte[], List<Cell>> byRow = new TreeMap<>(Bytes.BYTES_COMPARATOR);
      flatten(cells.get(index)).forEach(cell ->
          byRow.computeIfAbsent(CellUtil.cloneRow(cell), row -> new ArrayList<>()).add(cell));
      byRow.forEach((row, own) -> {
        action.addAction(Action.newBuilder().setMutation(MutationProto.newBuilder().setRow(ByteString.copyFrom(row))
            .setMutateType(MutationProto.MutationType.PUT).setAssociatedCellCount(own.size())
            .setDurability(ProtobufUtil.toDurability(mutations[index].getDurability()))));
        block.addAll(own);
      });
    }
    if (logged != null && !logged.isEmpty() && region.overrides("preWALAppend")) {
      host.preWALAppend(new WALKeyImpl(region.getRegionInfo().getEncodedNameAsBytes(), region.getRegionInfo().getTable(),
          EnvironmentEdgeManager.currentTime()), logged);
    }
    try {
      host.postBatchMutate(batch);
    } finally {
      if (!block.isEmpty()) {
        send(action, block);
      }
    }
  }

  private void send(RegionAction.Builder action, List<Cell> block) throws IOException {
    MultiRequest request = MultiRequest.newBuilder().addRegionAction(action).build();
    RegionActionResult result =
        region.engine.write(request, block, MultiResponse.parser(), writes.caller).getRegionActionResult(0);
    if (result.hasException()) {
      throw Engine.failure(result.getException());
    }
  }

  /** There is no log, but hooks are shown what would go into it. */
  private void log(int index) {
    Durability own = mutations[index].getDurability();
    if ((own == Durability.USE_DEFAULT ? region.getTableDescriptor().getDurability() : own) != Durability.SKIP_WAL) {
      logged = logged != null ? logged : new WALEdit();
      if (hooksEdits[index] != null) {
        hooksEdits[index].getCells().forEach(logged::add);
      }
      flatten(cells.get(index)).forEach(logged::add);
    }
  }

  // ---- After the locks ----

  /** A mutation that was bypassed has succeeded too. */
  private void conclude(int first, int end) throws IOException {
    for (int i = first; i < end; i++) {
      Mutation mutation = mutations[i];
      if (statuses[i].getOperationStatusCode() != OperationStatusCode.SUCCESS) {
        continue;
      }
      if (mutation instanceof Put) {
        host.postPut((Put) mutation, logged);
      } else if (mutation instanceof Delete) {
        host.postDelete((Delete) mutation, logged);
      } else {
        Result changed = mutation instanceof Increment ? host.postIncrement((Increment) mutation, results[i], logged)
            : host.postAppend((Append) mutation, results[i], logged);
        statuses[i] = changed == results[i] ? statuses[i] : success(changed);
      }
    }
  }

  private static OperationStatus success(Result result) {
    return new OperationStatus(OperationStatusCode.SUCCESS, result);
  }

  private static List<Cell> flatten(Map<byte[], List<Cell>> byFamily) {
    List<Cell> all = new ArrayList<>();
    byFamily.values().forEach(all::addAll);
    return all;
  }
}
