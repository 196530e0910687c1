"""English word lists for queries. Only the words that may match a term are stemmed, because hooks load this module."""

from whydone.index.tokenizer import stem_english_words, tokenize_text
from whydone.text import encode_utf8

# General software vocabulary and symptoms, one group on each line. A word can be in several groups.
SYNONYM_GROUPS = """
    slow sluggish lag laggy latency performance perf speed fast faster quick forever
    hang freeze frozen stuck stall unresponsive deadlock block spin
    crash panic segfault abort die dead killed
    timeout deadline expire
    expire expiry expiration ttl lifetime lapse
    duplicate twice double repeat dedupe deduplicate idempotent idempotency duplication
    missing lost lose loss disappear vanish gone drop
    stale outdated old obsolete invalidate refresh fresh
    flaky intermittent random randomly sometimes occasionally sporadic nondeterministic
    race concurrent concurrency simultaneous parallel contention
    memory ram oom heap leak
    big large huge size bloat oversized giant enormous massive
    small tiny shrink smaller compact compress
    empty blank null nil none
    corrupt corruption garbled mangled damaged malformed
    truncate cut clip cutoff shorten trim
    outage downtime offline unavailable unreachable down
    overload spike burst flood surge hammer spam
    throttle ratelimit limit quota cap 429
    retry resend reattempt backoff redeliver
    delete deletion remove removal erase purge wipe destroy prune
    restore recover recovery undo undelete revert rollback
    backup snapshot dump archive
    save persist store storage
    edit modify modification alter amend
    create creation generate generation
    cancel cancellation abort interrupt
    stop halt shutdown terminate kill quit exit
    startup boot launch bootstrap init initialize
    restart reboot relaunch reload
    deploy deployment release rollout ship publish
    upgrade bump version
    dependency dep package library lib module
    build compile compiler compilation bundle
    ci pipeline workflow
    config configuration setting option preference
    env environment
    prod production live
    dev development local laptop
    repo repository
    doc docs documentation readme manual
    db database sql postgres postgresql mysql sqlite
    column field attribute property
    row record
    migration migrate schema
    query lookup
    search find lookup filter
    sort order ordering rank ranking sequence
    paginate pagination page paging cursor scroll
    cache memoize cached
    queue job worker background async asynchronous
    schedule scheduler cron periodic nightly overnight recurring
    batch bulk chunk
    sync synchronize synchronization replicate replication
    conflict overwrite clobber collision collide clash
    lock mutex semaphore
    transaction atomic
    auth authentication authenticate login logon signin
    logout signout session
    signup register registration onboarding enroll
    password passphrase passcode credential
    secret credential token apikey
    permission authorization authorize access role privilege rbac acl forbidden
    admin administrator staff operator superuser
    user customer account member
    tenant organization org workspace company
    mfa 2fa otp totp
    encrypt encryption decrypt cipher crypto
    tls ssl https certificate cert
    security secure vulnerability exploit attack attacker cve
    sanitize escape injection xss
    privacy gdpr pii personal anonymize redact
    bot crawler scraper abuse
    validate validation verify verification
    invalid reject refuse deny denied
    log logging logger trace
    metric monitor monitoring telemetry observability dashboard
    alert alarm pager oncall
    analytics tracking statistics stats
    audit history trail
    notification notify push reminder
    email mail smtp inbox
    sms text
    message msg
    webhook callback
    api endpoint route
    url link address
    request call
    response reply
    server backend host
    frontend ui interface screen
    browser chrome firefox safari
    mobile phone tablet android ios iphone device
    network connection connectivity internet wifi
    disconnect reconnect offline
    websocket socket realtime
    proxy gateway balancer nginx
    cdn edge
    dns hostname domain
    container docker
    kubernetes k8s pod cluster
    disk storage space volume
    directory folder dir path
    upload attachment attach
    download export
    import ingest ingestion
    csv spreadsheet excel xlsx
    image picture photo thumbnail avatar img
    video movie clip playback
    audio sound music
    icon logo svg
    font typeface typography
    color colour theme palette
    style css stylesheet styling
    layout align alignment overlap
    dialog modal popup
    button click tap press
    keyboard shortcut hotkey keybinding
    flicker flash blink jump jitter stutter jank
    animation animate transition
    render draw paint display
    accessibility a11y accessible aria screenreader
    i18n l10n translation translate locale localization internationalization language
    unicode utf8 encoding accent emoji charset
    timezone tz utc dst daylight zone
    date timestamp datetime clock
    money currency price amount cent decimal
    round rounding precision float fraction
    payment pay paid charge billing bill card
    invoice receipt
    refund reimburse chargeback
    discount coupon promo promotion voucher
    tax vat
    subscription renewal renew plan
    cart basket checkout
    stock inventory
    shipping shipment delivery
    cost expensive cheap spend budget
    id identifier uuid guid
    unique uniqueness duplicate
    hash checksum digest fingerprint
    serialize serialization json marshal encode
    parse parser parsing
    format formatter formatting lint linter
    mock stub fake fixture
    e2e integration
    flag toggle switch experiment
    deprecate legacy sunset retire
    compatible compatibility backward breaking
    cpu processor core
    battery power drain energy
    location gps geolocation coordinate position
    thread goroutine coroutine
    param parameter argument arg
    cli terminal console shell command
    plugin extension addon
    install installation installer setup
    exception throw raise
    warning warn
    default fallback
    max maximum limit
    min minimum
    temp temporary tmp
    count total sum tally
    mismatch inconsistent differ different disagree discrepancy drift
    delay late wait postpone defer
    hide hidden invisible visible visibility
    enable activate
    disable deactivate suspend
    app application
    fail failure broken
    overflow wraparound exceed
    replace substitute swap override
    merge combine consolidate unify
    split separate partition shard
    copy clone mirror
    reset clear flush
    resume checkpoint progress
    skip ignore bypass omit exclude
    pin lockfile pinned
    prefetch preload eager warm
    poll polling heartbeat keepalive
    deterministic reproducible repeatable seed
    immutable readonly
    backfill reprocess replay rerun recompute
    retention retain
    automatic automatically automate auto
    manually handwritten
    debug diagnose troubleshoot investigate
    scale scaling capacity throughput
    expose leak disclose
    encapsulate isolate isolation sandbox
    whitespace padding indent
    lowercase uppercase casing capitalization
    consent optin unsubscribe
    approve approval review confirm confirmation
""".splitlines()
# Each line has a word of a group above, and then expressions for it. They are uninflected, and omit `_SKIPPED_WORDS`.
EXPRESSIONS = """
    slow take_forever take_ages take_long too_long so_long take_minute take_hour take_while long_time bog_down
    slow grind_to speed_up slow_down response_time load_time
    hang lock_up not_respond stop_respond not_finish not_return not_complete not_end sit_there seize_up get_stuck
    crash blow_up fall_over go_down shut_itself close_itself force_close force_quit core_dump bomb_out keel_over
    timeout time_out give_up time_limit too_long
    expiry run_out no_longer_valid not_valid stay_valid good_for time_to_live age_out
    duplicate two_time multiple_time several_time more_than_once two_copy second_time two_of second_copy extra_copy
    missing go_missing not_show not_appear not_arrive leave_out no_longer_there not_there throw_away go_away
    stale out_of_date up_to_date not_update not_change still_show still_see old_value old_data old_version
    flaky now_and_then once_in_while from_time_to on_and_off at_random every_so_often hit_or_miss some_of_time
    concurrent at_same_time at_once same_moment same_time step_on each_other side_by_side
    memory out_of_memory eat_up keep_grow
    large too_big take_up
    shrink cut_down slim_down scale_down trim_down
    empty nothing_in no_value not_set fill_in no_result no_data white_screen
    corrupt mess_up screw_up question_mark weird_character strange_character half_written
    truncate cut_off chop_off cut_short
    outage go_down is_down not_reach not_available knock_out take_down
    overload too_many_request heavy_load under_load heavy_traffic keep_up pile_up rush_hour peak_time
    throttle rate_limit too_many_request too_often too_fast too_many_call back_off
    retry try_again another_try another_attempt send_again keep_try second_attempt over_and_over
    delete get_rid throw_away throw_out clean_up clear_out wipe_out take_out rip_out clean_out
    restore bring_back get_back roll_back put_back go_back back_out take_back
    backup back_up safe_copy spare_copy
    persist write_to_disk keep_around hold_on hang_on write_out
    modify make_change touch_up
    create spin_up come_up_with
    cancel call_off back_out bail_out break_off
    shutdown shut_down shut_off tear_down wind_down power_off
    startup start_up boot_up fire_up spin_up come_up cold_start power_on
    restart start_over start_again bring_back_up
    deploy roll_out go_live push_out go_out put_out push_to_prod push_to_production
    upgrade newer_version latest_version new_version move_to
    dependency third_party pull_in depend_on
    compile build_step build_time
    ci build_server github_action continuous_integration pull_request
    config set_up hard_code
    env environment_variable
    production real_user live_site live_system
    local my_machine own_machine my_computer dev_box
    repository code_base source_tree version_control
    documentation write_up user_guide help_page
    database data_store
    column data_field
    row line_item
    migration schema_change alter_table add_column new_column table_structure
    lookup look_up
    search look_for look_up narrow_down
    sort out_of_order in_order wrong_order come_first at_top newest_first
    pagination next_page load_more page_through second_page infinite_scroll per_page
    cache keep_in_memory keep_copy local_copy
    queue in_background behind_scene line_up pile_up
    schedule every_night every_day every_hour every_week every_morning each_night once_day at_night on_timer
    batch in_one_go all_at_once one_by_one one_at_time in_piece
    sync in_step catch_up keep_in_line across_device
    overwrite write_over step_on wipe_out stomp_on last_write
    mutex one_at_time take_turn
    transaction all_or_nothing half_done halfway_through part_way half_finished
    login log_in sign_in log_on sign_on log_into sign_into lock_out get_in
    logout log_out sign_out kick_out log_off boot_out throw_out
    signup sign_up create_account new_account open_account
    password pass_phrase pin_code
    secret api_key access_key private_key
    permission allow_to not_allow can_see only_see not_supposed lock_down
    admin back_office super_user
    user end_user
    tenant other_company other_customer another_customer
    mfa two_factor second_factor one_time_code verification_code two_step
    encrypt plain_text clear_text at_rest in_clear
    tls secure_connection self_signed
    security break_in bad_actor bad_guy
    sanitize user_input special_character
    privacy personal_data personal_information personal_detail sensitive_data be_forgotten mask_out
    bot automated_traffic fake_account
    validate sanity_check double_check bad_input bad_data
    reject turn_down turn_away not_accept bounce_back
    log print_out write_down debug_output
    monitoring keep_eye keep_track health_check
    alert wake_up go_off on_call get_paged
    analytics usage_data page_view
    audit who_did who_change paper_trail keep_record
    notification let_know heads_up
    email e_mail junk_folder spam_folder
    sms text_message
    webhook call_back
    endpoint end_point
    url web_address
    request round_trip
    response send_back come_back_with
    server back_end
    frontend front_end client_side
    browser web_page
    mobile cell_phone small_screen
    network wi_fi no_signal bad_signal poor_signal
    disconnect drop_out cut_out lose_connection connection_drop hang_up airplane_mode no_internet
    disconnect no_connection no_signal
    realtime real_time live_update long_poll
    proxy load_balancer in_front_of
    cdn static_file static_asset
    dns host_name name_resolution
    container base_image
    kubernetes helm_chart
    disk fill_up out_of_space hard_drive out_of_room
    directory file_tree
    upload send_file drag_and_drop
    download save_as pull_down
    import bring_in pull_in load_in read_in
    csv comma_separated
    image profile_pic screen_shot
    video screen_recording
    audio sound_effect
    icon fav_icon
    font text_size
    theme dark_mode light_mode night_mode
    css look_and_feel
    layout line_up off_screen on_top_of off_center out_of_place cover_up
    dialog pop_up
    click double_tap
    shortcut key_combination key_press key_binding
    stutter jump_around frame_rate frame_drop drop_frame not_smooth
    animation fade_in fade_out slide_in
    render show_up on_screen
    accessibility screen_reader color_blind colour_blind visually_impaired voice_over
    translation other_language another_language foreign_language in_english
    unicode special_character weird_character strange_character non_ascii non_english question_mark
    timezone time_zone local_time hour_off off_by_hour summer_time clock_change wrong_day hour_early hour_late day_off
    timestamp time_stamp time_of_day
    money exchange_rate
    rounding floating_point decimal_place off_by_cent off_by_penny round_off not_add_up
    payment credit_card take_money
    invoice proof_of_purchase
    refund money_back pay_back
    discount percent_off money_off on_sale
    tax sales_tax
    subscription monthly_fee free_trial
    cart check_out shopping_bag
    inventory sell_out sold_out in_stock
    shipment send_out
    cost save_money too_much_money cloud_bill
    identifier primary_key serial_number
    unique only_one only_once
    checksum check_sum
    serialize wire_format
    parse read_in pick_apart
    formatter code_style
    mock stand_in test_double dummy_data sample_data test_data
    e2e end_to_end
    toggle turn_on turn_off kill_switch ab_test
    deprecate phase_out no_longer_use no_longer_support end_of_life
    compatibility old_client older_client old_version older_version still_work
    cpu max_out
    battery run_flat run_hot heat_up
    location where_user
    thread in_parallel
    argument pass_in
    cli command_line
    plugin plug_in add_on
    install set_up
    exception stack_trace error_out
    warning heads_up
    fallback fall_back out_of_box plan_b
    maximum at_most upper_bound no_more_than too_many
    minimum at_least lower_bound
    temporary short_lived scratch_file
    total add_up how_many
    mismatch not_match not_agree out_of_sync not_add_up not_line_up not_same off_by out_of_step
    delay hold_off put_off hold_back fall_behind lag_behind hold_up
    hidden not_see not_visible
    enable turn_on switch_on opt_in
    disable turn_off switch_off shut_off opt_out gray_out grey_out
    failure not_work stop_work go_wrong error_out go_red turn_red
    overflow wrap_around roll_over out_of_range go_over
    replace swap_out switch_to switch_over move_away
    combine put_together roll_up join_together lump_together
    split break_up break_down break_apart carve_out
    copy carry_over
    reset start_over from_scratch clean_slate
    resume pick_up leave_off carry_on
    skip leave_out pass_over filter_out get_around
    pin fixed_version exact_version lock_file
    preload ahead_of_time up_front in_advance warm_up
    poll keep_check keep_ask keep_alive every_few_second
    deterministic same_result same_output same_every_time
    immutable read_only append_only
    rerun run_again re_run fill_in past_data historical_data
    retention how_long keep_for keep_forever keep_around
    automatic by_itself on_its_own on_their_own
    manually by_hand hand_edit hand_written
    debug track_down figure_out look_into dig_into
    scale more_machine more_server more_traffic
    expose give_away someone_else
    isolate wall_off keep_apart keep_separate
    whitespace trailing_space extra_space blank_line
    casing upper_case lower_case capital_letter case_sensitive case_insensitive
    consent opt_in opt_out agree_to
    approval sign_off go_ahead green_light
    """
# These can be inside an expression: "kicks them out".
_SKIPPED_WORDS = frozenset(["a", "an", "the", "it", "them", "me", "us", "you", "him", "her", "everyone", "people"])
# The inflections that stemming does not remove, and negations.
_BASE_FORMS = {
    "took": "take", "taken": "take", "went": "go", "goes": "go", "gone": "go", "ran": "run", "gave": "give",
    "given": "give", "came": "come", "got": "get", "threw": "throw", "thrown": "throw", "blew": "blow", "fell": "fall",
    "kept": "keep", "broke": "break", "brought": "bring", "held": "hold", "sent": "send", "lost": "lose",
    "woke": "wake", "ate": "eat", "left": "leave", "shown": "show", "never": "not", "cannot": "not",
}  # fmt: skip
# Spoken filler, and then instructions to an agent. Unlike a common word, one of these can be an entry's topic.
CONVERSATION_WORDS = """
    able across almost along am among anybody anymore anyway apparently around away basically became become behind being
    below between bit bunch came cannot certain come complain completely couldn couple didn during either enough entire
    especially ever everybody everyone exactly far feel few figure folks gave goes gone gonna got gotten guy hadn half
    hasn haven having him himself hmm however instance itself kind kinda knew later least less literally ll long made
    mean meanwhile mention mine mostly myself near nearly neither nobody nor normally nothing notice obviously odd often
    ones onto others ours own perhaps plus possible possibly rather re ready real reason recently said saw seen several
    shall shouldn simply somehow someone sometime somewhere soon sort strange stuff suddenly supposed taken themselves
    though thought till told took totally toward turn under unless until upon usually ve via wanna wasn weird went weren
    whatever whenever wherever whether whoever whole whose wish within won wouldn yours
    broken commit diff drop explain merge option pr push revert stop summarize summary undo wait
    """.split()  # noqa: SIM905


def find_synonyms(term: str) -> list[str]:
    """Return the terms of the groups that contain `term`."""
    prefix = " " + _get_word_prefix(term)
    groups = [tokenize_text(group) for group in SYNONYM_GROUPS if prefix in group]
    return [*group for group in groups if term in group]


def find_expression_terms(text: str) -> list[str]:
    """Return the terms that the expressions in `text` stand for: "gave up" gives "timeout"."""
    text = encode_utf8(text).decode()  # the stemmer rejects lone surrogates
    words = [word.strip('.,:;!?"()') for word in text.lower().replace("-", " ").replace("\u2019", "'").split()]
    words = ["not" if word.endswith("n't") else _BASE_FORMS.get(word, word) for word in words]
    stems, terms = stem_english_words([word for word in words if word and word not in _SKIPPED_WORDS]), []
    for index, stem in enumerate(stems[:-1]):
        prefix, next_prefix, end = " " + _get_word_prefix(stem), "_" + _get_word_prefix(stems[index + 1]), 0
        while (start := EXPRESSIONS.find(prefix, end)) >= 0:
            end = EXPRESSIONS.find(" ", start + 1)
            if next_prefix in (expression := EXPRESSIONS[start:end]):
                expression_stems = stem_english_words(expression.strip().split("_"))
                if expression_stems == stems[index : index + len(expression_stems)]:
                    terms += tokenize_text(EXPRESSIONS[EXPRESSIONS.rfind("\n", 0, start) : start].split()[0])
    return list(dict.fromkeys(terms))


def is_conversation_term(term: str) -> bool:
    prefix = _get_word_prefix(term)
    return any(term in tokenize_text(word) for word in CONVERSATION_WORDS if word.startswith(prefix))


def _get_word_prefix(term: str) -> str:
    """Return the start of the words whose stem is `term`. Stemming can change the last letter: "tiny" gives "tini"."""
    return term[:-1] if len(term) > 3 or term[2:] == "i" else term
