/* What each lesson says, presses and asks for, for make_lessons.c. */
#ifndef BUDGETTOP_TESTS_LESSON_SCRIPTS_H
#define BUDGETTOP_TESTS_LESSON_SCRIPTS_H

struct step {
    const char *caption; /* NULL ends a lesson */
    const char *keys;    /* pressed after the caption has been read; between spaces, typed fast */
    const char *shows;   /* on the screen afterwards */
};

struct lesson {
    const char *name;
    const char *preparation; /* keys that are pressed before the recording starts */
    const struct step *steps;
    const char *task; /* from the lesson's start, as `budgettop captions` lists one */
};

#define YOUR_TURN "Your turn: press P. It goes back to the start, in a simulator."

static const struct step raising[] = {
    {"Raise a budget", "", "ml"},
    {"The machine-learning group, ml, runs out within days, and has been granted $5,000 more. "
     "Find it with /.",
     "/ ml <Enter>", "$48,000.00"},
    {"The Burn-down pane, 2, shows how the money went, and who spent it.", "2", "priya"},
    {"Back in Budgets, + raises the selected one. The amount is money; 500h or 10% would do too.",
     "1 + 5000 <Enter>", "$53,000.00"},
    {"Nothing has changed yet. The plan shows before and after, in money and in Slurm's minutes, "
     "and the same change as a command.",
     "", "sacctmgr"},
    {"r adds a reason, which goes into the journal.", "r Autumn<Space>top-up <Enter>",
     "Autumn top-up"},
    {"y applies it; any other key cancels. The limit is written, then read back.", "y",
     "$53,000.00"},
    {"The Log pane, 5, has who changed what and why. From there u undoes a change.", "5", "Autumn"},
    {YOUR_TURN, "1 <Esc>", "engineering"},
    {0},
};

static const struct step explaining[] = {
    {"Find out why a job waits", "", "genomics"},
    {"nadia of genomics asks why her jobs do not start. Her account has money left, but its row "
     "says that it is blocked.",
     "/ genomics <Enter>", "medicine"},
    {"The Jobs pane, 3, shows what runs and what waits. Find hers with /.",
     "<Esc> 3 / nadia <Enter>", "45396"},
    {"Slurm only says AssocGrpBillingMinutes. The limit is that of the department, medicine: "
     "raising genomics would not help.",
     "", "AssocGrpBillingMinutes"},
    {"+ offers the raise that releases this job, on the budget that holds it.", "+",
     "Raise medicine"},
    {"That would pay for this job alone, and two more are waiting. The department has agreed to "
     "$500. Ctrl-U clears the field.",
     "<Ctrl-U> 500 <Enter>", "$15,500.00"},
    {"y applies it, and the jobs start.", "y", "Done"},
    {"Not every wait is about money. Look at the job orca-scan.", "/ orca-scan <Enter>",
     "PartitionTimeLimit"},
    {"It asks for more time than its partition allows, and no raise would start it. In a shell, "
     "budgettop why JOBID gives the same answer.",
     "", "PartitionTimeLimit"},
    {YOUR_TURN, "", "PartitionTimeLimit"},
    {0},
};

static const struct step lowering[] = {
    {"Lower a budget without killing jobs", "", "jobs are killed"},
    {"The top line says that this cluster kills jobs at the limit. chem is asked to give back "
     "$11,000.",
     "/ chem <Enter>", "$24,000.00"},
    {"- lowers the selected budget.", "- 11000 <Enter>", "kill"},
    {"chem has spent more than would be left, so Slurm would kill these jobs, and undo cannot "
     "bring them back. Going on needs the account's name.",
     "", "Type chem"},
    {"Tab takes the lowest budget that lets every running job finish.", "<Tab>", "sacctmgr"},
    {"This plan kills nothing, so y is enough.", "y", "Done"},
    {"The jobs run on.", "3 / chem <Enter>", "gromacs"},
    {"Your turn: press P. To see a kill without harm, first lower chem by 11000 there and type its "
     "name; then 0 starts again.",
     "", "gromacs"},
    {0},
};

static const struct step granting[] = {
    {"Add a grant, and see what happens at its end", "", "physics"},
    {"A grant is money with a name and a last day. physics has two; find it with /.",
     "/ physics <Enter>", "nsf-2231"},
    {"The grant that ends first pays first. What it has left at its end lapses: here over $6,000 "
     "on 11 December, unless physics spends faster.",
     "", "will lapse"},
    {"Burn-down, 2, shows each end as a drop. budgettop sync, run by a timer, lowers Slurm's limit "
     "on the day.",
     "2", "nsf-2231 ends"},
    {"physics has won $12,000 more. In Budgets, A asks for the amount, a name and the last day. "
     "500/month would make it an allowance.",
     "1 A 12000 <Enter> nih-55 <Enter> 2027-12-31 <Enter>", "$42,000.00"},
    {"y adds it to the budget.", "y", "Done"},
    {"The sponsor of doe-0417 has withdrawn. E ends a grant now; Tab completes its name.",
     "E doe <Tab> <Enter>", "lapses"},
    {"The plan says what lapses, and that no job is killed. What was spent stays on the "
     "statements.",
     "y", "Done"},
    {YOUR_TURN, "", "nih-55"},
    {0},
};

static const struct step refunding[] = {
    {"Refund a job after a node failure", "", "chem"},
    {"ana of chem lost a job when a node failed, and should not pay for it. Select her with /.",
     "/ ana <Enter>", "chem/ana"},
    {"In the Jobs pane, 3, v steps through the views. The last has the selected row's ended jobs, "
     "dearest first.",
     "3 v v v", "Ended jobs of chem/ana"},
    {"Jobs that FAILED or ran out of memory are usually the user's own doing. / also matches the "
     "state: look for NODE_FAIL.",
     "/ node <Enter>", "44892"},
    {"B refunds the selected job. Space would mark several.", "B", "Refund 1 job"},
    {"The cost goes back to every budget that paid it, chem and science. Slurm's usage stays as it "
     "is; the limits rise.",
     "y", "Done"},
    {"The job is marked, and cannot be refunded twice. In a shell, budgettop refund does this for "
     "all the jobs of a failed node.",
     "", "given back"},
    {YOUR_TURN, "", "given back"},
    {0},
};

static const struct step weighting[] = {
    {"Change what a partition charges", "", "chem"},
    {"Slurm turns a job's CPUs, memory and GPUs into billing, by its partition's weights. The "
     "Weights pane, 4, shows them as money.",
     "4 j j", "GRES/gpu=1500"},
    {"A billing unit costs $0.001 an hour here, so a weight of 1500 is $1.50. Under MAX_TRES a job "
     "pays only for its dearest resource.",
     "", "max(125 x cpu"},
    {"e edits the sample job, in sbatch's options. With a GPU, that decides the price.",
     "e <Space>-G1 <Enter>", "$1.50 for"},
    {"A GPU is to cost $2 an hour. w edits the weights of the selected partition.",
     "w <Backspace><Backspace><Backspace><Backspace> 2000 <Enter>", "$2.00"},
    {"The plan has the prices before and after. Running jobs keep theirs.", "y", "Done"},
    {"The change lasts until Slurm is reconfigured. To keep it, put the plan's line in slurm.conf.",
     "", "GRES/gpu=2000"},
    {YOUR_TURN, "", "$2.00"},
    {0},
};

static const struct step examining[] = {
    {"Fix a misconfigured cluster with doctor", "", "Doctor(3)"},
    {"The Doctor pane, 6, lists what keeps budgets from meaning what they say. Look at it first on "
     "any cluster; budgettop doctor prints the same.",
     "6", "not-safe"},
    {"Each finding has an effect and a fix. This one needs a line in slurm.conf, which budgettop "
     "never edits. j goes to the next.",
     "j", "children-over-parent"},
    {"The groups of medicine were promised $20,000, but it has $15,000. They are stopped with "
     "money left.",
     "", "children-over-parent"},
    {"Enter goes to that budget, and = sets it. Lowering the groups' budgets would do too.",
     "<Enter> = <Ctrl-U>20000 <Enter> y", "Done"},
    {"Back in Doctor, that finding has gone.", "6 j", "gpu-unbilled"},
    {"Someone has left the GPUs out of a partition's weights, so a GPU costs nothing.", "",
     "GRES/gpu=1500"},
    {"Enter goes to that partition. w edits its weights: add the one from the fix.",
     "<Enter> w ,GRES/gpu=1500 <Enter> y", "Done"},
    {"That finding has gone, until Slurm is reconfigured: put the weights in slurm.conf too. The "
     "last finding can only be fixed there.",
     "6", "Doctor(1)"},
    {YOUR_TURN, "", "not-safe"},
    {0},
};

static const struct lesson lessons[] = {
    {"1-raise", "", raising,
     "ml has been granted $5,000 more. Add it to its budget.\n"
     "goal: ml gets $5,000\n"},
    {"2-why", "", explaining,
     "medicine is spent. Get nadia's job 45396 started without going over $500, and let no job of "
     "medicine be killed.\n"
     "goal: job 45396 starts\n"
     "rule: medicine gets at most $500\n"
     "rule: no job of medicine is killed\n"},
    {"3-lower", "", lowering,
     "Lower the budget of chem to $14,500 or less, and let all its jobs finish.\n"
     "goal: chem has a budget of at most $14,500\n"
     "rule: no job is killed\n"},
    {"4-grants", "", granting,
     "Give physics the grant nih-55, of $12,000 until 2027-12-31. Then end its grant doe-0417, "
     "but not nsf-2231.\n"
     "goal: grant nih-55 of physics is for $12,000\n"
     "goal: grant nih-55 of physics ends on 2027-12-31\n"
     "goal: grant doe-0417 of physics has ended\n"
     "rule: grant nsf-2231 of physics is live\n"},
    {"5-refund", "", refunding,
     "A node failed under a job of ana in chem. Refund that job, and no other.\n"
     "goal: job 44892 is refunded\n"
     "rule: no other job is refunded\n"},
    {"6-weights", "", weighting,
     "Make a GPU of the partition gpu cost $2 an hour. Its CPUs and memory keep their prices.\n"
     "goal: partition gpu charges $2 an hour for cpu=1,gres/gpu=1\n"
     "rule: partition gpu charges $1 an hour for cpu=8\n"
     "rule: partition gpu charges $1.20 an hour for cpu=1,mem=100G\n"},
    {"7-doctor", "4jjw<Ctrl-U>CPU=125,Mem=12G<Enter>yg1", examining,
     "Fix doctor's findings about medicine and about the GPUs. medicine may have "
     "up to $20,000, its groups get no more, and a GPU costs $1.50 an hour.\n"
     "goal: doctor no longer finds children-over-parent\n"
     "goal: doctor no longer finds gpu-unbilled\n"
     "goal: partition gpu charges $1.50 an hour for cpu=1,gres/gpu=1\n"
     "rule: medicine has a budget of at most $20,000\n"
     "rule: genomics gets at most $0\n"
     "rule: imaging gets at most $0\n"
     "rule: no job of medicine is killed\n"},
};

#endif
