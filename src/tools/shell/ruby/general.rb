# The commands about the shell itself, and those of HBase's that have no meaning here.
module Shell
  HBASE_VERSION = '2.6.4, r67f414cfed130bf6325570463ed36ea7d45aebc5, Mon Nov  3 20:14:22 PST 2025'.freeze

  # A script can go on without these.
  NEEDLESS = {
    'runs nothing in the background' =>
      %w[processlist rit list_procedures abort_procedure list_locks clear_compaction_queues hbck_chore_run
         is_in_maintenance_mode],
    'removes a file as soon as nothing refers to it' => %w[cleaner_chore_run],
    'keeps no log files, and no store for a master' => %w[wal_roll wal_roll_all hlog_roll flush_master_store debug debug?],
    'has one way to track store files' => %w[change_sft change_sft_all],
    'runs no ZooKeeper, and knows all its servers' => %w[zk_dump list_unknownservers],
    'balances by the number of regions alone' => %w[get_balancer_decisions get_balancer_rejections],
    'reads its settings only when it starts' => %w[update_config update_all_config],
    'has no replication' => %w[list_peers list_peer_configs list_replicated_tables]
  }.freeze

  # After these a script would expect answers that it will not get.
  LACKING = {
    'access control' => %w[grant revoke user_permission list_security_capabilities],
    'visibility labels' => %w[add_labels list_labels set_auths get_auths clear_auths set_visibility],
    'replication' => %w[add_peer remove_peer enable_peer disable_peer enable_table_replication disable_table_replication],
    'server groups' => %w[add_rsgroup get_rsgroup list_rsgroups move_servers_rsgroup move_tables_rsgroup],
    'the normalizer; use split and merge_region' => %w[normalize],
    'a master to stop; use exit' => %w[stop_master shutdown],
    'traces; use explain' => %w[trace],
    'close_region, nor does HBase 2; use unassign' => %w[close_region]
  }.freeze

  module Commands
    command :general, :version, "Prints the version of HBase that scanlab answers as.\n"
    def version
      Output.line HBASE_VERSION
    end

    command :general, :whoami, "Prints the user that quotas and the slow log take this shell for.\n"
    def whoami
      Output.line 'local (auth:SIMPLE)'
    end

    command :ddl, :show_filters, "Lists the filters that a FILTER string can name.\n"
    def show_filters
      Native.language_filters.sort.each { |name| Output.line name }
    end

    NEEDLESS.each do |reason, names|
      names.each do |name|
        line = "#{name} has no meaning here: scanlab #{reason}."
        command :needless, name.to_sym, "#{line}\n"
        define_method(name) { |*| Output.line line }
      end
    end
  end
end
