/* The plans that a typed amount makes: set, raise, lower, clear, split and move. */
#include "change/plan.h"
#include "change/shares.h"

static void note_remaining_limits(struct plan *plan, const struct balance *balance)
{
    struct counter_list counters = balance->holder->counters;
    struct buffer others = {0};
    for (size_t i = 0; i < counters.count; i++) {
        const struct counter *counter = &counters.items[i];
        if (counter->limit_minutes != UNLIMITED && !text_equal(counter->tres, balance->rate.tres)) {
            buffer_separate(&others, ", ");
            buffer_add_text(&others, counter->tres);
        }
    }
    if (others.length > 0)
        plan_add_note(plan, LINE_WARNING, "This is about %s alone: %s stays limited on %s.",
                      balance->rate.tres, balance->holder->name, buffer_text(&others));
    buffer_free(&others);
}

static void note_other_limits(struct plan *plan, const struct balance *balance,
                              uint64_t new_minutes)
{
    if (new_minutes == 0)
        plan_add_note(plan, LINE_WARNING, "A limit of 0 is a real limit. To remove one, clear it.");
    if (new_minutes == UNLIMITED)
        note_remaining_limits(plan, balance);
    if (balance->masked_by && new_minutes != UNLIMITED)
        plan_add_note(plan, LINE_WARNING, "This limit stops no job: that of %s masks it.",
                      balance->masked_by->name);
    else if (balance->budget_in && new_minutes != UNLIMITED &&
             holder_counter(balance->budget_in, balance->rate.tres).limit_minutes != UNLIMITED)
        plan_add_note(plan, LINE_WARNING,
                      "Its budget is kept in %s, which masks it: jobs there pass this limit.",
                      balance->budget_in->name);
    if (balance->budget_state == BUDGET_ENDED)
        plan_add_note(plan, LINE_WARNING, "Its period has ended, but Slurm knows no end date.");
    if (balance->budget_state == BUDGET_BLOCKED && balance_is_limited_elsewhere(balance) &&
        new_minutes > balance->limit_minutes)
        plan_add_note(plan, LINE_WARNING, "It stays blocked: the %s budget of %s is %s.",
                      balance->limiting_tres, balance->limited_by->name,
                      balance->blockage.is_by_running_jobs ? "claimed by running jobs" : "spent");
}

static bool has_holder(const struct plan *plan, const struct holder *holder)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        if (plan->changes[i].holder == holder->name)
            return true;
    }
    return false;
}

/* With books in use the limit also holds past periods, so it is the budget that bounds a cut. */
static enum status find_new_limit(const struct plan *plan, const struct balance *balance,
                                  struct amount amount, uint64_t *new_minutes,
                                  struct ratio *new_budget, struct error *error)
{
    const struct rate *rate = &balance->rate;
    if (balance->book && plan->action == CHANGE_SET)
        return plan_limit_for_budget(balance, amount, new_minutes, new_budget, error);
    if (plan_new_limit(plan->action, rate, balance->limit_minutes, amount, new_minutes, error) !=
        STATUS_OK)
        return STATUS_FAILED;
    if (balance->book && plan->action == CHANGE_LOWER &&
        ratio_compare(change_budget(rate, balance->limit_minutes - *new_minutes),
                      balance->totals.budget) > 0)
        return fail(error, "that is more than its whole budget of %s",
                    rate_text(rate, balance->totals.budget).text);
    return STATUS_OK;
}

static enum status adjust_one(struct plan *plan, const struct priced_snapshot *priced,
                              const char *holder, const char *tres, bool is_only_holder,
                              struct error *error)
{
    struct balance balance;
    if (plan_find_balance(plan, priced, holder, tres, &balance, error) != STATUS_OK ||
        plan_check_balance(plan, &balance, error) != STATUS_OK)
        return STATUS_FAILED;
    if (has_holder(plan, balance.holder))
        return STATUS_OK;
    if (balance.budget_in && balance.limit_state == LIMIT_NONE &&
        (plan->action == CHANGE_RAISE || plan->action == CHANGE_LOWER))
        return fail(error, "%s keeps its budget in %s; %s that", balance.holder->name,
                    balance.budget_in->name, change_action_word(plan->action));
    uint64_t new_minutes = 0;
    struct ratio new_budget = RATIO_NONE;
    const bool is_share = plan->action == CHANGE_SET && plan->amount.unit == AMOUNT_PERCENT;
    struct amount amount = plan_amount_of(&balance, plan->amount);
    if ((is_share && share_of_parent(plan, priced, &balance, &amount, error) != STATUS_OK) ||
        find_new_limit(plan, &balance, amount, &new_minutes, &new_budget, error) != STATUS_OK)
        return fail_within(error, "%s", balance.holder->name);
    if (is_only_holder)
        note_other_limits(plan, &balance, new_minutes);
    return ratio_is_valid(new_budget)
               ? plan_add_budget(plan, &balance, new_minutes, new_budget, error)
               : plan_add_limit(plan, &balance, new_minutes, error);
}

enum status plan_adjust(const struct priced_snapshot *priced, enum change_action action,
                        const char *const *holders, size_t holder_count, const char *tres,
                        const char *amount, struct plan **plan, struct error *error)
{
    struct plan *draft = plan_begin(priced, action);
    enum status status = STATUS_OK;
    if (action != CHANGE_CLEAR)
        status = amount_parse(amount, &priced->config->currency, &draft->amount, error);
    for (size_t i = 0; i < holder_count && status == STATUS_OK; i++)
        status = adjust_one(draft, priced, holders[i], tres, holder_count == 1, error);
    return plan_end(draft, status, plan);
}

/* Money that is given to an account and to a row under it is given once, not twice. */
static enum status check_none_within(const struct snapshot *snapshot, const char *const *holders,
                                     size_t holder_count, struct error *error)
{
    for (size_t i = 0; i < holder_count; i++) {
        const struct holder *holder = snapshot_find_holder(snapshot, holders[i]);
        while (holder && (holder = snapshot_parent(snapshot, holder))) {
            for (size_t j = 0; j < holder_count; j++) {
                if (text_equal(holders[j], holder->name))
                    return fail(error, "%s lies under %s, so nothing can be split between them",
                                holders[i], holder->name);
            }
        }
    }
    return STATUS_OK;
}

enum status plan_split(const struct priced_snapshot *priced, const char *const *holders,
                       size_t holder_count, const char *total, struct plan **plan,
                       struct error *error)
{
    struct plan *draft = plan_begin(priced, CHANGE_SET);
    struct balance parent;
    enum status status = check_none_within(priced->snapshot, holders, holder_count, error);
    if (status == STATUS_OK)
        status =
            *total ? amount_parse(total, &priced->config->currency, &draft->amount, error)
                   : share_available(priced, holders, holder_count, &parent, &draft->amount, error);
    draft->amount.value = ratio_divide(draft->amount.value, ratio_whole(holder_count));
    for (size_t i = 0; i < holder_count && status == STATUS_OK; i++)
        status = adjust_one(draft, priced, holders[i], NULL, false, error);
    return plan_end(draft, status, plan);
}

static enum status check_move(const struct snapshot *snapshot, const struct balance *from,
                              const struct balance *to, struct error *error)
{
    const char *from_name = from->holder->name;
    const char *to_name = to->holder->name;
    if (from->holder == to->holder)
        return fail(error, "%s is on both sides of the move", from_name);
    bool is_up = snapshot_is_within(snapshot, from->holder, to->holder);
    if (is_up || snapshot_is_within(snapshot, to->holder, from->holder))
        return fail(error,
                    "%s lies under %s and spends its budget already, so nothing can move between "
                    "them; raise or lower %s instead",
                    is_up ? from_name : to_name, is_up ? to_name : from_name,
                    is_up ? from_name : to_name);
    if (!text_equal(from->rate.tres, to->rate.tres))
        return fail(error, "the budgets are in different TRES: %s in %s, %s in %s", from_name,
                    from->rate.tres, to_name, to->rate.tres);
    if (!rate_equal(&from->rate, &to->rate))
        return fail(error, "the rates differ: %s has %s; %s has %s", from_name,
                    rate_price_text(&from->rate).text, to_name, rate_price_text(&to->rate).text);
    if (from->limit_state == LIMIT_NONE || to->limit_state == LIMIT_NONE)
        return fail(error, "%s has no %s limit; set a budget first",
                    from->limit_state == LIMIT_NONE ? from_name : to_name, from->rate.tres);
    if (from->usage != KNOWLEDGE_KNOWN)
        return fail(error, "the usage of %s is %s, so what it has left cannot be told", from_name,
                    knowledge_word(from->usage));
    return STATUS_OK;
}

static enum status add_move(struct plan *plan, const struct balance *from, const struct balance *to,
                            struct error *error)
{
    if (plan->amount.unit == AMOUNT_PERCENT)
        return fail(error, "a move takes money, hours or minutes, not a percentage");
    uint64_t raised_minutes = 0;
    if (plan_new_limit(CHANGE_RAISE, &to->rate, to->limit_minutes, plan->amount, &raised_minutes,
                       error) != STATUS_OK)
        return STATUS_FAILED;
    uint64_t minutes = raised_minutes - to->limit_minutes;
    uint64_t left_minutes =
        from->limit_minutes > from->used_minutes ? from->limit_minutes - from->used_minutes : 0;
    if (minutes > left_minutes) {
        if (left_minutes == 0 || !rate_displays_as(&from->rate, left_minutes, plan->amount))
            return fail(error, "that is more than %s has left: at most %s (%s min) can move",
                        from->holder->name, change_budget_text(&from->rate, left_minutes).text,
                        text_grouped(left_minutes).text);
        minutes = left_minutes;
    }
    if (plan_add_limit(plan, from, from->limit_minutes - minutes, error) != STATUS_OK)
        return STATUS_FAILED;
    return plan_add_limit(plan, to, to->limit_minutes + minutes, error);
}

enum status plan_move(const struct priced_snapshot *priced, const char *from, const char *to,
                      const char *tres, const char *amount, struct plan **plan, struct error *error)
{
    struct plan *draft = plan_begin(priced, CHANGE_MOVE);
    struct balance from_balance;
    struct balance to_balance;
    if (amount_parse(amount, &priced->config->currency, &draft->amount, error) != STATUS_OK ||
        plan_find_balance(draft, priced, from, tres, &from_balance, error) != STATUS_OK ||
        plan_find_balance(draft, priced, to, tres, &to_balance, error) != STATUS_OK ||
        plan_check_balance(draft, &from_balance, error) != STATUS_OK ||
        plan_check_balance(draft, &to_balance, error) != STATUS_OK ||
        check_move(priced->snapshot, &from_balance, &to_balance, error) != STATUS_OK)
        return plan_end(draft, STATUS_FAILED, plan);
    return plan_end(draft, add_move(draft, &from_balance, &to_balance, error), plan);
}
