-- Shows what a job will cost at each sbatch, salloc and srun; see doc/why.md. Install it beside
-- slurm.conf, and there set CliFilterPlugins=lua. It never changes or refuses a job, and is silent
-- if budgettop is missing, fails or is slow.

-- luacheck: read globals slurm
-- luacheck: globals slurm_cli_setup_defaults slurm_cli_pre_submit slurm_cli_post_submit

local PROGRAM = "budgettop"
local TIMEOUT_SECONDS = 2
local MAX_LINE_BYTES = 1000

local function set_of(words)
    local set = {}
    for word in words:gmatch("%S+") do
        set[word] = true
    end
    return set
end

-- The options that can change what a job costs, or who pays.
local WITH_VALUE = set_of([[
    account array bb bbf cluster-constraint clusters constraint core-spec cores-per-socket
    cpus-per-gpu cpus-per-task distribution exclude exclusive extra-node-info gpus gpus-per-node
    gpus-per-socket gpus-per-task gres hint licenses mem mem-per-cpu mem-per-gpu mincpus nodefile
    nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket
    ntasks-per-tres partition qos resources sockets-per-node thread-spec threads-per-core time
    time-min tres-per-task
]])
local SWITCHES = set_of("external overcommit oversubscribe spread-job use-min-nodes")

-- Where Slurm gives a value back in a form that sbatch would not take.
local AS_TYPED = {
    ["exclusive=allocation"] = "exclusive",
    ["exclusive=oversubscribe"] = "oversubscribe",
    ["mem=0?"] = "mem=0",
}

-- An option that was not given reads like one that was, such as 1 for --nodes. Only the JSON tells
-- them apart. A quote inside one of its values is escaped, so only keys match.
local function given_names(options)
    local names = {}
    for name in slurm.json_cli_options(options):gmatch('"([%w-]+)"%s*:') do
        names[name] = true
    end
    return names
end

local function is_new_job(options, given)
    if options.type == "srun" then
        -- Inside an allocation, SLURM_JOB_ID sets --jobid.
        return not given.jobid and not given["no-allocate"]
    end
    return options.type == "sbatch" or options.type == "salloc"
end

local function batch_script(options, given)
    local lines = { "#!/bin/sh" }
    for name in pairs(given) do
        if WITH_VALUE[name] or SWITCHES[name] then
            local option = SWITCHES[name] and name or name .. "=" .. options[name]
            assert(not option:find("%c"))
            lines[#lines + 1] = "#SBATCH --" .. (AS_TYPED[option] or option):gsub("[^%w]", "\\%0")
        end
    end
    return table.concat(lines, "\n")
end

local function shell_word(text)
    return "'" .. text:gsub("'", [['\'']]) .. "'"
end

-- Only the shell holds our pipe, so the time-out works even if the program cannot be killed. With
-- --user, quote leaves out SBATCH_* variables: sbatch has applied them, and the others ignore them.
local QUOTE = [[line=$(printf '%s\n' "$2" | "$1" quote --brief --readonly --user="$(id -un)" -) &&
    printf '%s\n' "$line"]]

local function quote(script)
    local pipe = io.popen(string.format("exec timeout -s KILL %s sh -c %s sh ", TIMEOUT_SECONDS,
        shell_word(QUOTE)) .. shell_word(PROGRAM) .. " " .. shell_word(script)
        .. " </dev/null 2>/dev/null")
    local output = pipe:read(MAX_LINE_BYTES)
    pipe:close()
    return output and output:match("^([^%c]+)\n$")
end

local has_shown_cost = false

local function show_cost(options, component)
    if component == 1 and has_shown_cost then
        io.stderr:write("budgettop: That is for the first component of the job alone.\n")
    end
    local given = given_names(options)
    if component > 0 or given.quiet or given.uid or not is_new_job(options, given) then
        return
    end
    local line = quote(batch_script(options, given))
    if line then
        io.stderr:write("budgettop: " .. line .. "\n")
        has_shown_cost = true
    end
end

function slurm_cli_pre_submit(options, component)
    -- An error that reached Slurm would be printed, and can stop the submission.
    pcall(show_cost, options, component)
    return slurm.SUCCESS
end

function slurm_cli_setup_defaults()
    return slurm.SUCCESS
end

function slurm_cli_post_submit()
    return slurm.SUCCESS
end
