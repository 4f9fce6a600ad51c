<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<!-- Model-translated: no person has reviewed it. 本翻译由模型完成，未经人工审校。 -->
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name></name>
    <message>
        <source> and </source>
        <translation>，且</translation>
    </message>
    <message>
        <source># March orders

{line}

Revenue in February was 124.90.
</source>
        <translation># 三月订单

{line}

二月的收入为 124.90。
</translation>
    </message>
    <message>
        <source>$ a million tokens written</source>
        <translation>每百万输出 token（美元）</translation>
    </message>
    <message>
        <source>(by the MCP client)</source>
        <translation>（由 MCP 客户端发起）</translation>
    </message>
    <message>
        <source>(by the helper “{name}”)</source>
        <translation>（由助手“{name}”发起）</translation>
    </message>
    <message>
        <source>(by the playbook)</source>
        <translation>（由工作流发起）</translation>
    </message>
    <message>
        <source>, </source>
        <translation>、</translation>
    </message>
    <message>
        <source>, </source>
        <comment>between clauses</comment>
        <translation>，</translation>
    </message>
    <message>
        <source>--set takes NAME=VALUE, not “{given}”.</source>
        <translation>--set 的格式应为 NAME=VALUE，而不是“{given}”。</translation>
    </message>
    <message>
        <source>; </source>
        <translation>；</translation>
    </message>
    <message>
        <source>A background command ended: {how}</source>
        <translation>一条后台命令已结束：{how}</translation>
    </message>
    <message>
        <source>A browser is already chosen in Settings.</source>
        <translation>设置中已经选定了浏览器。</translation>
    </message>
    <message>
        <source>A byte-order mark is added.</source>
        <translation>添加了字节顺序标记（BOM）。</translation>
    </message>
    <message>
        <source>A call no longer works with the changed files, so the refresh went no further.</source>
        <translation>有一个调用在变更后的文件上无法运行，因此刷新到此为止。</translation>
    </message>
    <message>
        <source>A check still fails.</source>
        <translation>仍有检查未通过。</translation>
    </message>
    <message>
        <source>A click can send a form, post or buy.</source>
        <translation>一次点击就可能提交表单、发布内容或下单购买。</translation>
    </message>
    <message>
        <source>A command succeeds</source>
        <translation>命令运行成功</translation>
    </message>
    <message>
        <source>A draft can be applied, sent back or discarded.</source>
        <translation>草稿可以应用、退回或丢弃。</translation>
    </message>
    <message>
        <source>A file exists</source>
        <translation>文件存在</translation>
    </message>
    <message>
        <source>A file that this task did not write then neither fails nor verifies the step.</source>
        <translation>勾选后，不是由此任务写入的文件既不会使步骤失败，也不会使它通过验证。</translation>
    </message>
    <message>
        <source>A final newline is added.</source>
        <translation>文件末尾添加了换行符。</translation>
    </message>
    <message>
        <source>A key can send a form, post or buy.</source>
        <translation>一次按键就可能提交表单、发布内容或下单购买。</translation>
    </message>
    <message>
        <source>A key is stored. Type another to replace it</source>
        <translation>已保存密钥。输入新密钥即可替换</translation>
    </message>
    <message>
        <source>A key works only in the region that issued it.</source>
        <translation>密钥只能在签发它的地域使用。</translation>
    </message>
    <message>
        <source>A later run of its schedule has taken its place.</source>
        <translation>同一定时任务较晚的一次运行已取代它。</translation>
    </message>
    <message>
        <source>A line can hold {most:,} bytes.</source>
        <translation>每行最多 {most:,} 字节。</translation>
    </message>
    <message>
        <source>A memory holds at most {n:,} characters. Put longer instructions in AGENTS.md.</source>
        <translation>一条记忆最多 {n:,} 个字符。更长的指令请写入 AGENTS.md。</translation>
    </message>
    <message>
        <source>A message can have {n} attachments. Drop the folder that holds them instead.</source>
        <translation>一条消息最多可带 {n} 个附件。请改为拖入它们所在的文件夹。</translation>
    </message>
    <message>
        <source>A message can hold {most:,} characters. Put this text in a file, and attach that.</source>
        <translation>一条消息最多 {most:,} 个字符。请把这段文字存为文件，再作为附件发送。</translation>
    </message>
    <message>
        <source>A message to a helper needs words, and takes no attachments.</source>
        <translation>给助手的消息必须有文字，且不能带附件。</translation>
    </message>
    <message>
        <source>A model server</source>
        <translation>模型服务器</translation>
    </message>
    <message>
        <source>A model’s opinion: the passage does not say this.</source>
        <translation>模型的看法：原文没有这样说。</translation>
    </message>
    <message>
        <source>A model’s opinion: the passage says otherwise.</source>
        <translation>模型的看法：原文的意思与此相反。</translation>
    </message>
    <message>
        <source>A model’s opinion: the passage supports this.</source>
        <translation>模型的看法：原文支持这句话。</translation>
    </message>
    <message>
        <source>A new folder under Documents</source>
        <translation>在“文档”下新建文件夹</translation>
    </message>
    <message>
        <source>A number</source>
        <translation>数字</translation>
    </message>
    <message>
        <source>A page opens</source>
        <translation>页面能打开</translation>
    </message>
    <message>
        <source>A path or pattern, such as ledger/** or *.xlsx</source>
        <translation>路径或通配模式，如 ledger/** 或 *.xlsx</translation>
    </message>
    <message>
        <source>A playbook can be at most {size}.</source>
        <translation>工作流不能超过 {size}。</translation>
    </message>
    <message>
        <source>A real model hears of your edit at once, and cannot revert it. Reading needs no approval.</source>
        <translation>真实的模型会立刻得知你的修改，而且无法把它改回去。读取文件不需要批准。</translation>
    </message>
    <message>
        <source>A real model is told of a figure that was not found, and can mend it. I leave it.</source>
        <translation>真正的模型会得知哪个数字没有找到出处，并可以改正。我就不改了。</translation>
    </message>
    <message>
        <source>A real model would now propose another plan. The script has only this one.</source>
        <translation>真实的模型这时会另提一份计划，而脚本只有这一份。</translation>
    </message>
    <message>
        <source>A refresh began, since these had changed</source>
        <translation>以下文件已变更，因此开始刷新</translation>
    </message>
    <message>
        <source>A request is waiting for the user.</source>
        <translation>有一项请求正等待用户处理。</translation>
    </message>
    <message>
        <source>A rule or permit of the user&apos;s allowed it.</source>
        <translation>由用户的规则或许可放行。</translation>
    </message>
    <message>
        <source>A sandbox failed its trial, and is not used: a test command could {leaks}.</source>
        <translation>有一个沙箱没有通过试验，因此不会被使用：测试命令能够{leaks}。</translation>
    </message>
    <message>
        <source>A schedule started it, with these permits</source>
        <translation>由定时任务启动，具有以下许可</translation>
    </message>
    <message>
        <source>A scripted model works in a sample folder while you approve, edit and reject its steps.</source>
        <translation>由脚本扮演的模型在示例文件夹中工作，你来批准、编辑或拒绝它的每一步。</translation>
    </message>
    <message>
        <source>A server of your own or your team&apos;s, with “json” among its search.formats.</source>
        <translation>你自己或团队的服务器，其 search.formats 中须包含“json”。</translation>
    </message>
    <message>
        <source>A small open model that works offline. It is slower and less able than a hosted one.</source>
        <translation>可离线使用的小型开放模型。速度和能力都不及云端模型。</translation>
    </message>
    <message>
        <source>A table has rows</source>
        <translation>表格有数据</translation>
    </message>
    <message>
        <source>A task can be refreshed once it has ended.</source>
        <translation>任务结束后才能刷新。</translation>
    </message>
    <message>
        <source>A whole home folder or disk holds too much that is private. Choose a folder inside it.</source>
        <translation>整个主文件夹或磁盘包含太多隐私内容。请选择其中的某个文件夹。</translation>
    </message>
    <message>
        <source>ALLOWED IN THIS TASK</source>
        <translation>此任务中已允许</translation>
    </message>
    <message>
        <source>ALSO READABLE</source>
        <translation>额外可读</translation>
    </message>
    <message>
        <source>API</source>
        <translation>API</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
    <message>
        <source>About {cost}</source>
        <translation>约 {cost}</translation>
    </message>
    <message>
        <source>About {cost}, plus tokens with no known price</source>
        <translation>约 {cost}，另有价格未知的 token 未计入</translation>
    </message>
    <message>
        <source>Accept</source>
        <translation>接受</translation>
    </message>
    <message>
        <source>Access</source>
        <translation>权限</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Add MCP servers</source>
        <translation>添加 MCP 服务器</translation>
    </message>
    <message>
        <source>Add a built-in model</source>
        <translation>添加内置模型</translation>
    </message>
    <message>
        <source>Add a check…</source>
        <translation>添加检查…</translation>
    </message>
    <message>
        <source>Add a folder…</source>
        <translation>添加文件夹…</translation>
    </message>
    <message>
        <source>Add a server</source>
        <translation>添加服务器</translation>
    </message>
    <message>
        <source>Add a step</source>
        <translation>添加步骤</translation>
    </message>
    <message>
        <source>Add and start</source>
        <translation>添加并启动</translation>
    </message>
    <message>
        <source>Add and start {n} servers</source>
        <translation>添加并启动 {n} 个服务器</translation>
    </message>
    <message>
        <source>Add at most {n} servers at once.</source>
        <translation>一次最多添加 {n} 个服务器。</translation>
    </message>
    <message>
        <source>Add more in Settings, under Models</source>
        <translation>可在“设置 &gt; 模型”中添加更多</translation>
    </message>
    <message>
        <source>Add servers…</source>
        <translation>添加服务器…</translation>
    </message>
    <message>
        <source>Add {path}</source>
        <translation>新增 {path}</translation>
    </message>
    <message>
        <source>Added by you</source>
        <translation>由你添加</translation>
    </message>
    <message>
        <source>Added line {n}: {text}</source>
        <translation>新增第 {n} 行：{text}</translation>
    </message>
    <message>
        <source>Added the step “{title}”.</source>
        <translation>添加了步骤“{title}”。</translation>
    </message>
    <message>
        <source>Added to the draft:</source>
        <translation>已加入草稿：</translation>
    </message>
    <message>
        <source>Added: {new}</source>
        <translation>新增：{new}</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Adds a check to “{title}”.</source>
        <translation>将为“{title}”添加检查。</translation>
    </message>
    <message>
        <source>Adds {thing}.</source>
        <translation>将新增{thing}。</translation>
    </message>
    <message>
        <source>After</source>
        <translation>更改后</translation>
    </message>
    <message>
        <source>After this change: {reason}</source>
        <translation>更改之后：{reason}</translation>
    </message>
    <message>
        <source>All files</source>
        <translation>所有文件</translation>
    </message>
    <message>
        <source>All of these changes will be lost.</source>
        <translation>这些更改将全部丢失。</translation>
    </message>
    <message>
        <source>All off</source>
        <translation>全部停用</translation>
    </message>
    <message>
        <source>All on</source>
        <translation>全部启用</translation>
    </message>
    <message>
        <source>Allow and schedule</source>
        <translation>允许并创建定时任务</translation>
    </message>
    <message>
        <source>Allowance used up</source>
        <translation>额度已用完</translation>
    </message>
    <message>
        <source>Allowed MCP tools</source>
        <translation>已允许的 MCP 工具</translation>
    </message>
    <message>
        <source>Allowed by your rule</source>
        <translation>按你的规则允许</translation>
    </message>
    <message>
        <source>Allowed commands</source>
        <translation>已允许的命令</translation>
    </message>
    <message>
        <source>Already installed</source>
        <translation>已经装有</translation>
    </message>
    <message>
        <source>Also changed: {things}.</source>
        <translation>同时改变的还有：{things}。</translation>
    </message>
    <message>
        <source>Altogether: {changes}</source>
        <translation>合计：{changes}</translation>
    </message>
    <message>
        <source>Always allow…</source>
        <translation>始终允许…</translation>
    </message>
    <message>
        <source>An MCP client</source>
        <translation>某个 MCP 客户端</translation>
    </message>
    <message>
        <source>An MCP server gives the agent more tools. They run outside the sandbox and cannot be undone, so each call asks until you allow that tool.</source>
        <translation>MCP 服务器能为智能体提供更多工具。这些工具在沙箱之外运行，且无法撤销，因此在你允许某个工具之前，每次调用都会询问你。</translation>
    </message>
    <message>
        <source>An overlay cannot be made here ({fault}), so the folder is copied. It needs Linux 5.11 or later, with this folder and Sayso&apos;s data on local disks.</source>
        <translation>这里无法创建叠加层（{fault}），因此改为复制文件夹。叠加层需要 Linux 5.11 或更高版本，且此文件夹和 Sayso 的数据都须位于本地磁盘。</translation>
    </message>
    <message>
        <source>Another agent made this task&apos;s calls, over MCP, so it cannot go on without that connection. Its changes can still be undone.</source>
        <translation>此任务的调用由另一个智能体通过 MCP 发起，没有该连接就无法继续。它的更改仍可撤销。</translation>
    </message>
    <message>
        <source>Another agent made this task&apos;s calls, so Sayso cannot make it forget them.</source>
        <translation>此任务的调用来自另一个智能体，Sayso 无法让它忘记这些调用。</translation>
    </message>
    <message>
        <source>Another disk is mounted at {path}, which an overlay cannot include, so the folder is copied. Unmount it, or pick a folder with no mount point inside.</source>
        <translation>{path} 处挂载了另一个磁盘，叠加层无法包含它，因此改为复制文件夹。请卸载该磁盘，或选择内部没有挂载点的文件夹。</translation>
    </message>
    <message>
        <source>Another program is holding Sayso&apos;s log {path}. Close it, then try again.</source>
        <translation>另一个程序正在占用 Sayso 的日志 {path}。请关闭它后重试。</translation>
    </message>
    <message>
        <source>Another server</source>
        <translation>其他服务器</translation>
    </message>
    <message>
        <source>Another tool</source>
        <translation>其他工具</translation>
    </message>
    <message>
        <source>Another window is downloading this model. Wait for it to end.</source>
        <translation>另一个窗口正在下载此模型。请等待它结束。</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Any model in GGUF format that can call tools.</source>
        <translation>任何能调用工具的 GGUF 格式模型。</translation>
    </message>
    <message>
        <source>Any service that speaks OpenAI’s or Anthropic’s API works.</source>
        <translation>凡是兼容 OpenAI 或 Anthropic API 的服务都可以用。</translation>
    </message>
    <message>
        <source>Anything else that a run needs waits in your inbox. A changed playbook asks again.</source>
        <translation>运行所需的其他一切都会在收件箱中等你决定。工作流有变更时会再次询问。</translation>
    </message>
    <message>
        <source>AppArmor seems to block bubblewrap, as it does on Ubuntu 24.04 ({fault}). Sayso comes with a profile that lets every user of this computer run it. To load that: {command}</source>
        <translation>AppArmor 似乎拦截了 bubblewrap，Ubuntu 24.04 上就是如此（{fault}）。Sayso 附带一份配置文件，可让本机的所有用户都能运行它。加载方法：{command}</translation>
    </message>
    <message>
        <source>Appearance</source>
        <translation>外观</translation>
    </message>
    <message>
        <source>Append</source>
        <translation>追加</translation>
    </message>
    <message>
        <source>Applied as change {id}:</source>
        <translation>已应用为更改 {id}：</translation>
    </message>
    <message>
        <source>Applied by itself, as its schedule allows.</source>
        <translation>已按定时任务的许可自动应用。</translation>
    </message>
    <message>
        <source>Applied in part</source>
        <translation>已部分应用</translation>
    </message>
    <message>
        <source>Applies from the next start.</source>
        <translation>下次启动时生效。</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>Apply anyway</source>
        <translation>仍要应用</translation>
    </message>
    <message>
        <source>Apply by itself when it only adds files or changes its own results, with no warning</source>
        <translation>在只新增文件或修改它自己的结果且没有警告时自动应用</translation>
    </message>
    <message>
        <source>Apply harmless results without a review</source>
        <translation>无害的结果不经审阅直接应用</translation>
    </message>
    <message>
        <source>Apply or discard the draft before leaving this mode.</source>
        <translation>退出此模式前，请先应用或丢弃草稿。</translation>
    </message>
    <message>
        <source>Apply or discard the draft first.</source>
        <translation>请先应用或丢弃草稿。</translation>
    </message>
    <message>
        <source>Apply ticked parts</source>
        <translation>应用勾选的部分</translation>
    </message>
    <message>
        <source>Apply {n:,} of {all:,}</source>
        <translation>应用 {n:,}/{all:,} 项</translation>
    </message>
    <message>
        <source>Approval</source>
        <translation>待批准</translation>
    </message>
    <message>
        <source>Approve</source>
        <translation>批准</translation>
    </message>
    <message>
        <source>Approve all {n}</source>
        <translation>全部批准（{n} 项）</translation>
    </message>
    <message>
        <source>Approve the plan</source>
        <translation>批准计划</translation>
    </message>
    <message>
        <source>Approve, and allow everywhere</source>
        <translation>批准，并在所有位置允许</translation>
    </message>
    <message>
        <source>Approve, and allow in this folder</source>
        <translation>批准，并在此文件夹中允许</translation>
    </message>
    <message>
        <source>Approve, and allow in this task</source>
        <translation>批准，并在此任务中允许</translation>
    </message>
    <message>
        <source>Approve, and review at the end</source>
        <translation>批准，最后再审阅</translation>
    </message>
    <message>
        <source>Approved</source>
        <translation>已批准</translation>
    </message>
    <message>
        <source>Approving also allows this task&apos;s later searches in the same place, which appear in the conversation. A query can hold words from your files, and cannot be taken back.</source>
        <translation>批准后，此任务以后在同一处的搜索也将获准，并会显示在对话中。搜索词可能含有你文件中的文字，一经发出就无法收回。</translation>
    </message>
    <message>
        <source>Approving also lets the checks&apos; commands run, sealed, with their changes thrown away.</source>
        <translation>批准后，各项检查的命令也将获准运行：它们在沙箱中隔离运行，产生的更改会被丢弃。</translation>
    </message>
    <message>
        <source>Arguments</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>As it looks</source>
        <translation>实际效果</translation>
    </message>
    <message>
        <source>Ask first</source>
        <translation>先询问</translation>
    </message>
    <message>
        <source>Ask for something from the web, and watch the agent’s pages here.</source>
        <translation>让智能体上网办点事，就能在这里看到它浏览的页面。</translation>
    </message>
    <message>
        <source>Ask to fix it</source>
        <translation>要求修正</translation>
    </message>
    <message>
        <source>Ask to rewrite those sentences</source>
        <translation>请模型改写这些句子</translation>
    </message>
    <message>
        <source>Asking the model to call a tool…</source>
        <translation>正在请模型调用工具…</translation>
    </message>
    <message>
        <source>At least</source>
        <translation>至少</translation>
    </message>
    <message>
        <source>At list prices. Sayso asks after each {limit}.</source>
        <translation>按标价估算。每花费 {limit}，Sayso 会询问一次。</translation>
    </message>
    <message>
        <source>At most {n} models and servers can be imported at once.</source>
        <translation>一次最多导入 {n} 个模型和服务器。</translation>
    </message>
    <message>
        <source>At work</source>
        <translation>工作中</translation>
    </message>
    <message>
        <source>Attach files</source>
        <translation>添加附件</translation>
    </message>
    <message>
        <source>Attached: {path}</source>
        <translation>附件：{path}</translation>
    </message>
    <message>
        <source>Attach…</source>
        <translation>附件…</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Background ({n})</source>
        <translation>后台（{n}）</translation>
    </message>
    <message>
        <source>Background commands that use the network were stopped: this task is now local-only.</source>
        <translation>此任务现已设为仅限本地，因此已停止使用网络的后台命令。</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>更改前</translation>
    </message>
    <message>
        <source>Blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>Blocked</source>
        <comment>a search</comment>
        <translation>被拦截</translation>
    </message>
    <message>
        <source>Boundary</source>
        <translation>隔离方式</translation>
    </message>
    <message>
        <source>Broken images</source>
        <translation>失效图片</translation>
    </message>
    <message>
        <source>Broken images: {examples}</source>
        <translation>失效图片：{examples}</translation>
    </message>
    <message>
        <source>Browse</source>
        <translation>浏览</translation>
    </message>
    <message>
        <source>Browser</source>
        <translation>浏览器</translation>
    </message>
    <message>
        <source>Browser program</source>
        <translation>浏览器程序</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Bubblewrap</source>
        <translation>Bubblewrap</translation>
    </message>
    <message>
        <source>Bubblewrap cannot start ({fault}). It needs unprivileged user namespaces, which containers and some systems turn off. Ask an administrator to allow them.</source>
        <translation>Bubblewrap 无法启动（{fault}）。它需要非特权用户命名空间，而容器和某些系统会禁用这项功能。请联系管理员启用。</translation>
    </message>
    <message>
        <source>Bubblewrap is not installed. Install the package “bubblewrap” (on Debian or Ubuntu: sudo apt install bubblewrap) to get the full sandbox.</source>
        <translation>未安装 Bubblewrap。请安装“bubblewrap”软件包（Debian 或 Ubuntu：sudo apt install bubblewrap）以获得完整的沙箱。</translation>
    </message>
    <message>
        <source>Bubblewrap {version} has no overlays, so the folder is copied. Install 0.11 or later.</source>
        <translation>Bubblewrap {version} 不支持叠加层，因此改为复制文件夹。请安装 0.11 或更高版本。</translation>
    </message>
    <message>
        <source>Budget for each run</source>
        <translation>每次运行的预算</translation>
    </message>
    <message>
        <source>Built in, on this computer</source>
        <translation>内置，在本机运行</translation>
    </message>
    <message>
        <source>Built-in model</source>
        <translation>内置模型</translation>
    </message>
    <message>
        <source>By a cron expression</source>
        <translation>按 cron 表达式</translation>
    </message>
    <message>
        <source>By its name, it may hold passwords or keys.</source>
        <translation>从名称看，它可能含有密码或密钥。</translation>
    </message>
    <message>
        <source>Call {n} of {most}</source>
        <translation>调用 {n}/{most} 次</translation>
    </message>
    <message>
        <source>Calls before a new task asks to go on</source>
        <translation>新任务调用多少次后询问是否继续</translation>
    </message>
    <message>
        <source>Calls can be approved together only whole, on a card that shows them.</source>
        <translation>只有在同时列出这些调用的卡片上，才能整体一并批准。</translation>
    </message>
    <message>
        <source>Calls from {client}</source>
        <translation>来自 {client} 的调用</translation>
    </message>
    <message>
        <source>Can see images</source>
        <translation>能识图</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Cannot load when opened as a file</source>
        <translation>以文件方式打开时无法加载</translation>
    </message>
    <message>
        <source>Cannot reach {url} through the system’s proxy. Check the proxy and the address.</source>
        <translation>无法通过系统代理连接 {url}。请检查代理和地址。</translation>
    </message>
    <message>
        <source>Cannot reach {url}. Check the address, and that the server is running.</source>
        <translation>无法连接 {url}。请检查地址，并确认服务器正在运行。</translation>
    </message>
    <message>
        <source>Cannot reach {url}. Check your connection, and the address in Settings.</source>
        <translation>无法连接 {url}。请检查网络连接和设置中的地址。</translation>
    </message>
    <message>
        <source>Cannot reach {url}. Start the model’s server, or check the address in Settings.</source>
        <translation>无法连接 {url}。请启动模型服务器，或在设置中检查地址。</translation>
    </message>
    <message>
        <source>Cannot see images</source>
        <translation>不能识图</translation>
    </message>
    <message>
        <source>Carried on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>修改</translation>
    </message>
    <message>
        <source>Change the arguments. They are checked before anything happens.</source>
        <translation>修改参数。参数通过校验之前，不会执行任何操作。</translation>
    </message>
    <message>
        <source>Change the code. You will see it once more before it runs.</source>
        <translation>修改代码。运行前你还会再确认一次。</translation>
    </message>
    <message>
        <source>Change the model</source>
        <translation>更换模型</translation>
    </message>
    <message>
        <source>Change the words, or where they apply. You will see them once more before they are saved.</source>
        <translation>修改文字或适用范围。保存前你还会再确认一次。</translation>
    </message>
    <message>
        <source>Change {id} takes back change {undone}:</source>
        <translation>更改 {id} 撤销了更改 {undone}：</translation>
    </message>
    <message>
        <source>Change {id} takes back:</source>
        <translation>更改 {id} 撤销了：</translation>
    </message>
    <message>
        <source>Change {id}:</source>
        <translation>更改 {id}：</translation>
    </message>
    <message>
        <source>Change {memory}</source>
        <translation>修改“{memory}”</translation>
    </message>
    <message>
        <source>Change {path}</source>
        <translation>修改 {path}</translation>
    </message>
    <message>
        <source>Changed</source>
        <translation>修改</translation>
    </message>
    <message>
        <source>Changed after Sayso was cut off, probably by you, and left as it is:
{paths}</source>
        <translation>以下内容在 Sayso 意外中断后被更改，很可能出自你手，现保持原样：
{paths}</translation>
    </message>
    <message>
        <source>Changed after a crash, probably by the user (change {id}):</source>
        <translation>崩溃后发生的更改，很可能出自用户（更改 {id}）：</translation>
    </message>
    <message>
        <source>Changed files</source>
        <translation>有更改的文件</translation>
    </message>
    <message>
        <source>Changed from {old} to {new}</source>
        <translation>从 {old} 改为 {new}</translation>
    </message>
    <message>
        <source>Changed lines</source>
        <translation>有更改的行</translation>
    </message>
    <message>
        <source>Changed rows</source>
        <translation>有更改的行</translation>
    </message>
    <message>
        <source>Changed sheet</source>
        <translation>有更改的工作表</translation>
    </message>
    <message>
        <source>Changed the check of “{title}”.</source>
        <translation>修改了“{title}”的检查。</translation>
    </message>
    <message>
        <source>Changed while it ran (change {id}):</source>
        <translation>运行期间发生的更改（更改 {id}）：</translation>
    </message>
    <message>
        <source>Changed while this ran: {warnings}</source>
        <translation>运行期间发生的更改：{warnings}</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>改动</translation>
    </message>
    <message>
        <source>Changes no files</source>
        <translation>不更改任何文件</translation>
    </message>
    <message>
        <source>Changes only git&apos;s own records</source>
        <translation>仅更改 git 自身的记录</translation>
    </message>
    <message>
        <source>Changes the check of “{title}”, which was: {check}</source>
        <translation>将修改“{title}”的检查，原为：{check}</translation>
    </message>
    <message>
        <source>Changes the order of the steps.</source>
        <translation>将调整步骤顺序。</translation>
    </message>
    <message>
        <source>Chat template</source>
        <translation>对话模板</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Check failed: {evidence}</source>
        <translation>检查未通过：{evidence}</translation>
    </message>
    <message>
        <source>Check this against its source, and correct it:</source>
        <translation>请对照来源核对下面这句话，并加以修正：</translation>
    </message>
    <message>
        <source>Check: {check}</source>
        <translation>检查：{check}</translation>
    </message>
    <message>
        <source>Checked: {check}</source>
        <translation>已核实：{check}</translation>
    </message>
    <message>
        <source>Checking the download…</source>
        <translation>正在校验下载的文件…</translation>
    </message>
    <message>
        <source>Choose</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>Choose a GGUF file first.</source>
        <translation>请先选择 GGUF 文件。</translation>
    </message>
    <message>
        <source>Choose a browser</source>
        <translation>选择浏览器</translation>
    </message>
    <message>
        <source>Choose a chat template</source>
        <translation>选择对话模板</translation>
    </message>
    <message>
        <source>Choose a file</source>
        <translation>选择文件</translation>
    </message>
    <message>
        <source>Choose a folder</source>
        <translation>选择文件夹</translation>
    </message>
    <message>
        <source>Choose a folder…</source>
        <translation>选择文件夹…</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Choose a smaller model or context size, or use a server.</source>
        <translation>请选择更小的模型或更短的上下文，或改用服务器。</translation>
    </message>
    <message>
        <source>Choose in {target} on {site}</source>
        <translation>在 {site} 上的{target}中选择</translation>
    </message>
    <message>
        <source>Choose the folder that it works in.</source>
        <translation>请选择它工作的文件夹。</translation>
    </message>
    <message>
        <source>Choose {name}</source>
        <translation>选择 {name}</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>选择…</translation>
    </message>
    <message>
        <source>Chromium could not be downloaded. Check the connection and the free disk space, or install Chrome, Edge or Chromium yourself, then try again.</source>
        <translation>无法下载 Chromium。请检查网络连接和磁盘剩余空间，或自行安装 Chrome、Edge 或 Chromium，然后重试。</translation>
    </message>
    <message>
        <source>Claim the end</source>
        <translation>宣告结束</translation>
    </message>
    <message>
        <source>Clear leftovers</source>
        <translation>清理残留文件</translation>
    </message>
    <message>
        <source>Clear them</source>
        <translation>确认清除</translation>
    </message>
    <message>
        <source>Clear undo copies…</source>
        <translation>清除撤销副本…</translation>
    </message>
    <message>
        <source>Click</source>
        <translation>点击</translation>
    </message>
    <message>
        <source>Click {target} on {site}</source>
        <translation>在 {site} 上点击{target}</translation>
    </message>
    <message>
        <source>Click, type and run JavaScript on {site}</source>
        <translation>在 {site} 上点击、输入和运行 JavaScript</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Close other programs, or lower the context size.</source>
        <translation>请关闭其他程序，或调低上下文长度。</translation>
    </message>
    <message>
        <source>Code</source>
        <translation>代码</translation>
    </message>
    <message>
        <source>Code editor</source>
        <translation>代码编辑器</translation>
    </message>
    <message>
        <source>Colours</source>
        <translation>配色</translation>
    </message>
    <message>
        <source>Columns</source>
        <translation>列名</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Commands run with your full rights: they can reach all your files, the network and Sayso&apos;s own settings. Only changes inside this folder can be undone.</source>
        <translation>命令以你的全部权限运行：它们能访问你的所有文件、网络以及 Sayso 自身的设置。只有此文件夹内的更改可以撤销。</translation>
    </message>
    <message>
        <source>Commands that begin with these words do not ask. Add one with “Always allow” on its card.</source>
        <translation>以这些词开头的命令不会询问你。在命令的卡片上选择“始终允许”即可添加。</translation>
    </message>
    <message>
        <source>Commands work on a copy of this folder, with your full rights: they can reach all your files, the network and Sayso&apos;s own settings. The copy guards against mistakes, not against malice.</source>
        <translation>命令在此文件夹的副本上运行，并拥有你的全部权限：可以访问你的所有文件、网络和 Sayso 自己的设置。副本能防失误，但防不了恶意。</translation>
    </message>
    <message>
        <source>Commands work on a private copy of this folder, and can read the system&apos;s programs. They cannot reach your other files, likely secrets or the network unless you allow it.</source>
        <translation>命令在此文件夹的私有副本上运行，可以读取系统程序。未经你允许，它们无法访问你的其他文件、疑似机密的文件或网络。</translation>
    </message>
    <message>
        <source>Compared part by part: charts, notes, formats and all else are as they were.</source>
        <translation>已逐个部件比较：图表、批注、格式及其他内容均保持原样。</translation>
    </message>
    <message>
        <source>Comparing…</source>
        <translation>正在比较…</translation>
    </message>
    <message>
        <source>Computed by code</source>
        <translation>由代码算出</translation>
    </message>
    <message>
        <source>Connect a server</source>
        <translation>连接服务器</translation>
    </message>
    <message>
        <source>Connecting…</source>
        <translation>正在连接…</translation>
    </message>
    <message>
        <source>Contains the text</source>
        <translation>包含文字</translation>
    </message>
    <message>
        <source>Context size</source>
        <translation>上下文长度</translation>
    </message>
    <message>
        <source>Context {n:,} tokens</source>
        <translation>上下文 {n:,} token</translation>
    </message>
    <message>
        <source>Context {share:.0%}</source>
        <translation>上下文 {share:.0%}</translation>
    </message>
    <message>
        <source>Continue</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Conversations and their pictures</source>
        <translation>对话及其图片</translation>
    </message>
    <message>
        <source>Copies for undo</source>
        <translation>用于撤销的副本</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Cost</source>
        <translation>费用</translation>
    </message>
    <message>
        <source>Cost before a task asks to go on</source>
        <translation>任务花费多少后询问是否继续</translation>
    </message>
    <message>
        <source>Could not go on</source>
        <translation>无法继续</translation>
    </message>
    <message>
        <source>Create</source>
        <translation>创建</translation>
    </message>
    <message>
        <source>Daily {time}</source>
        <translation>每天 {time}</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>DashScope (China)</source>
        <translation>DashScope（中国）</translation>
    </message>
    <message>
        <source>DashScope (international)</source>
        <translation>DashScope（国际）</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>Day of the month</source>
        <translation>每月的哪一天</translation>
    </message>
    <message>
        <source>Day of the week</source>
        <translation>星期几</translation>
    </message>
    <message>
        <source>Day {n}, {time}</source>
        <translation>每月 {n} 日 {time}</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Delete it for good?</source>
        <translation>要永久删除吗？</translation>
    </message>
    <message>
        <source>Delete the task</source>
        <translation>删除任务</translation>
    </message>
    <message>
        <source>Delete {memory}</source>
        <translation>删除“{memory}”</translation>
    </message>
    <message>
        <source>Delete {path}</source>
        <translation>删除 {path}</translation>
    </message>
    <message>
        <source>Delete “{title}”? Its files stay, but its draft and its undo history are lost.</source>
        <translation>要删除“{title}”吗？它的文件会保留，但草稿和撤销历史都将丢失。</translation>
    </message>
    <message>
        <source>Deleted</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Deleted. An identical copy stays: {path}</source>
        <translation>删除。相同的副本仍保留：{path}</translation>
    </message>
    <message>
        <source>Deletes the git history in {path}.</source>
        <translation>将删除 {path} 中的 git 历史记录。</translation>
    </message>
    <message>
        <source>Deletes {files} ({size}) in the ignored folder {path}.</source>
        <translation>将删除被忽略的文件夹 {path} 中的 {files}（{size}）。</translation>
    </message>
    <message>
        <source>Deletes {path} ({size}) without leaving a copy in the folder.</source>
        <translation>将删除 {path}（{size}），且不在文件夹中留下副本。</translation>
    </message>
    <message>
        <source>Deletes {thing}.</source>
        <translation>将删除{thing}。</translation>
    </message>
    <message>
        <source>Describe the task, in any language</source>
        <translation>描述任务，用什么语言都可以</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Did you mean [{table}]?</source>
        <translation>你是指 [{table}] 吗？</translation>
    </message>
    <message>
        <source>Did you mean “{key}” in [{table}]?</source>
        <translation>你是指 [{table}] 中的“{key}”吗？</translation>
    </message>
    <message>
        <source>Did you mean “{key}”?</source>
        <translation>你是指“{key}”吗？</translation>
    </message>
    <message>
        <source>Discard changes</source>
        <translation>放弃修改</translation>
    </message>
    <message>
        <source>Discard the draft</source>
        <translation>丢弃草稿</translation>
    </message>
    <message>
        <source>Discard…</source>
        <translation>丢弃…</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>知道了</translation>
    </message>
    <message>
        <source>Do all this with no model</source>
        <translation>做这些都不使用模型</translation>
    </message>
    <message>
        <source>Documents read</source>
        <translation>已读取的文档</translation>
    </message>
    <message>
        <source>Doing this again may do harm: it moves, deletes or adds to {paths}.</source>
        <translation>再做一次可能造成损害：它会移动、删除或追加 {paths}。</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>Done</source>
        <comment>a button</comment>
        <translation>完成</translation>
    </message>
    <message>
        <source>Done again: {paths}</source>
        <translation>已重做：{paths}</translation>
    </message>
    <message>
        <source>Done, but not verified. {why}</source>
        <translation>已完成，但未验证。{why}</translation>
    </message>
    <message>
        <source>Done, not checked yet</source>
        <translation>已完成，尚未检查</translation>
    </message>
    <message>
        <source>Double-click a step to rename it, or drag it. Right-click it to set its check, or remove it.</source>
        <translation>双击步骤可重命名，拖动可调整顺序。右键单击可设置检查或移除步骤。</translation>
    </message>
    <message>
        <source>Doubted by the reviewer</source>
        <translation>审阅助手有疑问</translation>
    </message>
    <message>
        <source>Download</source>
        <translation>下载</translation>
    </message>
    <message>
        <source>Download ({size})</source>
        <translation>下载（{size}）</translation>
    </message>
    <message>
        <source>Download Chromium</source>
        <translation>下载 Chromium</translation>
    </message>
    <message>
        <source>Download from {site}</source>
        <translation>从 {site} 下载</translation>
    </message>
    <message>
        <source>Download source</source>
        <translation>下载源</translation>
    </message>
    <message>
        <source>Downloaded models</source>
        <translation>已下载的模型</translation>
    </message>
    <message>
        <source>Downloading: {share} of {size}</source>
        <translation>正在下载：{share}，共 {size}</translation>
    </message>
    <message>
        <source>Downloads from {index}. Check the names: anybody can publish a package, and its code can run with your full rights.</source>
        <translation>下载来源：{index}。请核对名称：任何人都能发布软件包，而其中的代码能以你的全部权限运行。</translation>
    </message>
    <message>
        <source>Draft waiting</source>
        <translation>草稿待审阅</translation>
    </message>
    <message>
        <source>Drawing the pages…</source>
        <translation>正在绘制页面…</translation>
    </message>
    <message>
        <source>Drops the check of “{title}”, which was: {check}</source>
        <translation>将去掉“{title}”的检查，原为：{check}</translation>
    </message>
    <message>
        <source>Drops the step “{title}”.</source>
        <translation>将去掉步骤“{title}”。</translation>
    </message>
    <message>
        <source>Due now</source>
        <translation>即将运行</translation>
    </message>
    <message>
        <source>Each command and file write waits for you.</source>
        <translation>每条命令和每次写入文件都会等你批准。</translation>
    </message>
    <message>
        <source>Each command is tried in the sandbox, and you approve its real effects.</source>
        <translation>每条命令先在沙箱中预演，再由你批准它的实际效果。</translation>
    </message>
    <message>
        <source>Each file&apos;s earlier contents are kept once, and never removed unasked. When there is no room, a card says that its change cannot be undone. Leftovers are rejected proposals, and the scratch folders and mirrors of closed tasks.</source>
        <translation>每个文件的旧内容只保存一份，未经你同意不会删除。空间不足时，卡片会说明该更改无法撤销。残留文件指被拒绝的提议，以及已关闭任务的临时文件夹和镜像。</translation>
    </message>
    <message>
        <source>Each task is told those for its folder and those for everywhere. They permit nothing.</source>
        <translation>每个任务都会得知适用于其文件夹和适用于所有位置的记忆。记忆不授予任何权限。</translation>
    </message>
    <message>
        <source>Earlier work was summarised to fit the model’s context</source>
        <translation>之前的工作已总结为摘要，以适应模型的上下文长度</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Edit model</source>
        <translation>编辑模型</translation>
    </message>
    <message>
        <source>Edit the check…</source>
        <translation>编辑检查…</translation>
    </message>
    <message>
        <source>Edited, approved</source>
        <translation>已编辑并批准</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Empties {path} ({size}) without leaving a copy in the folder.</source>
        <translation>将清空 {path}（{size}），且不在文件夹中留下副本。</translation>
    </message>
    <message>
        <source>Ended</source>
        <translation>结束</translation>
    </message>
    <message>
        <source>Engine</source>
        <translation>引擎</translation>
    </message>
    <message>
        <source>Enter it under Details.</source>
        <translation>请在“详情”中输入。</translation>
    </message>
    <message>
        <source>Enter keys in Settings, or set SAYSO_API_KEY.</source>
        <translation>请在“设置”中输入密钥，或设置 SAYSO_API_KEY。</translation>
    </message>
    <message>
        <source>Enter one in Settings, Models.</source>
        <translation>请在“设置 &gt; 模型”中输入密钥。</translation>
    </message>
    <message>
        <source>Enter or choose OpenManus’s folder first.</source>
        <translation>请先输入或选择 OpenManus 的文件夹。</translation>
    </message>
    <message>
        <source>Enter the model’s name, as the server knows it.</source>
        <translation>请输入模型在服务器上的名称。</translation>
    </message>
    <message>
        <source>Enter the server&apos;s address, such as https://example.com/v1.</source>
        <translation>请输入服务器地址，如 https://example.com/v1。</translation>
    </message>
    <message>
        <source>Error {status}</source>
        <translation>错误 {status}</translation>
    </message>
    <message>
        <source>Every day</source>
        <translation>每天</translation>
    </message>
    <message>
        <source>Every hour</source>
        <translation>每小时</translation>
    </message>
    <message>
        <source>Every month</source>
        <translation>每月</translation>
    </message>
    <message>
        <source>Every task loses them, running ones too.</source>
        <translation>所有任务都将失去这些软件包，包括正在运行的任务。</translation>
    </message>
    <message>
        <source>Every week</source>
        <translation>每周</translation>
    </message>
    <message>
        <source>Every weekday</source>
        <translation>每个工作日</translation>
    </message>
    <message>
        <source>Everything else</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Everywhere</source>
        <translation>所有位置</translation>
    </message>
    <message>
        <source>Exactly</source>
        <translation>恰好</translation>
    </message>
    <message>
        <source>Exit {code}</source>
        <translation>退出码 {code}</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Export the audit trail as Markdown…</source>
        <translation>将审计记录导出为 Markdown…</translation>
    </message>
    <message>
        <source>Export the audit trail as a web page…</source>
        <translation>将审计记录导出为网页…</translation>
    </message>
    <message>
        <source>Export your decisions as JSON Lines…</source>
        <translation>将你的决定导出为 JSON Lines…</translation>
    </message>
    <message>
        <source>Exported</source>
        <translation>已导出</translation>
    </message>
    <message>
        <source>Exporting…</source>
        <translation>正在导出…</translation>
    </message>
    <message>
        <source>Extra fields</source>
        <translation>附加字段</translation>
    </message>
    <message>
        <source>F2 renames a step, Delete removes it, Alt+arrow moves it, and Shift+F2 opens its check.</source>
        <translation>按 F2 重命名步骤，按 Delete 移除，按 Alt+方向键移动，按 Shift+F2 打开它的检查。</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Failure.</source>
        <translation>失败。</translation>
    </message>
    <message>
        <source>Fetch pictures</source>
        <translation>获取图片</translation>
    </message>
    <message>
        <source>Fetch {pictures}, from {site}</source>
        <translation>获取 {pictures}，来自 {site}</translation>
    </message>
    <message>
        <source>Figures and quotations: {counts}.</source>
        <translation>数字和引文：{counts}。</translation>
    </message>
    <message>
        <source>Figures of this run were taken out. {leak}</source>
        <translation>本次运行得出的数字已被去掉。{leak}</translation>
    </message>
    <message>
        <source>Figures that moved:</source>
        <translation>有变动的数字：</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Files added or changed:</source>
        <translation>新增或修改的文件：</translation>
    </message>
    <message>
        <source>Files were only renamed.</source>
        <translation>文件只是被改了名。</translation>
    </message>
    <message>
        <source>Fill the window</source>
        <translation>铺满窗口</translation>
    </message>
    <message>
        <source>Find out</source>
        <translation>自动判断</translation>
    </message>
    <message>
        <source>Finish or cancel the check first. {why}</source>
        <translation>请先完成或取消对检查的编辑。{why}</translation>
    </message>
    <message>
        <source>Fix a failing test</source>
        <translation>修复失败的测试</translation>
    </message>
    <message>
        <source>Fix dates and drop duplicates</source>
        <translation>修正日期并去重</translation>
    </message>
    <message>
        <source>Fix the dates and drop the duplicate</source>
        <translation>修正日期并去掉重复的订单</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>Folder: {name}</source>
        <translation>文件夹：{name}</translation>
    </message>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>For this folder</source>
        <translation>用于此文件夹</translation>
    </message>
    <message>
        <source>For this task, also allow: {what}</source>
        <translation>在此任务中同时允许：{what}</translation>
    </message>
    <message>
        <source>For this task, it asks to:</source>
        <translation>这个任务请求允许：</translation>
    </message>
    <message>
        <source>Forget key</source>
        <translation>清除密钥</translation>
    </message>
    <message>
        <source>Forget logins</source>
        <translation>清除登录状态</translation>
    </message>
    <message>
        <source>Found in the source</source>
        <translation>在来源中找到</translation>
    </message>
    <message>
        <source>Found, not opened</source>
        <translation>找到但未打开</translation>
    </message>
    <message>
        <source>Fridays</source>
        <translation>每周五</translation>
    </message>
    <message>
        <source>From earlier in this task:</source>
        <translation>此任务中较早生成的：</translation>
    </message>
    <message>
        <source>From the playbook: “{purpose}”</source>
        <translation>工作流的说明：“{purpose}”</translation>
    </message>
    <message>
        <source>From then on, allowed {where} without asking: {rules}</source>
        <translation>此后{where}允许以下内容，不再询问：{rules}</translation>
    </message>
    <message>
        <source>From you</source>
        <translation>由你提供</translation>
    </message>
    <message>
        <source>From your own words</source>
        <translation>出自你的话</translation>
    </message>
    <message>
        <source>From {path}</source>
        <translation>移自 {path}</translation>
    </message>
    <message>
        <source>GGUF file</source>
        <translation>GGUF 文件</translation>
    </message>
    <message>
        <source>General</source>
        <translation>通用</translation>
    </message>
    <message>
        <source>Get a key</source>
        <translation>获取密钥</translation>
    </message>
    <message>
        <source>Git</source>
        <translation>Git</translation>
    </message>
    <message>
        <source>Git has been used in {path} in the meantime, so its commits, branches and index are left alone.</source>
        <translation>其间有人在 {path} 中使用过 git，因此其提交、分支和暂存区保持不变。</translation>
    </message>
    <message>
        <source>Git’s own records</source>
        <translation>Git 自身的记录</translation>
    </message>
    <message>
        <source>Give its full path.</source>
        <translation>请提供完整路径。</translation>
    </message>
    <message>
        <source>Give the arguments to change as one JSON object.</source>
        <translation>请用一个 JSON 对象给出要修改的参数。</translation>
    </message>
    <message>
        <source>Give the helper a name of letters, digits and hyphens.</source>
        <translation>助手的名称只能由文字、数字和连字符组成。</translation>
    </message>
    <message>
        <source>Give the rows as a whole number.</source>
        <translation>行数请填写整数。</translation>
    </message>
    <message>
        <source>Give the words that an allowed command begins with.</source>
        <translation>请填写被允许的命令开头的词。</translation>
    </message>
    <message>
        <source>Go back</source>
        <translation>回退</translation>
    </message>
    <message>
        <source>Go back to here…</source>
        <translation>回退到这里…</translation>
    </message>
    <message>
        <source>Go back to this message</source>
        <translation>回退到这条消息</translation>
    </message>
    <message>
        <source>Go back, with no change to your folder</source>
        <translation>回退，文件夹不会有变化</translation>
    </message>
    <message>
        <source>Go on to {site}</source>
        <translation>继续前往 {site}</translation>
    </message>
    <message>
        <source>Going on without the MCP server “{name}”. {reason} See Settings, MCP tools.</source>
        <translation>将在没有 MCP 服务器“{name}”的情况下继续。{reason}详见“设置 &gt; MCP 工具”。</translation>
    </message>
    <message>
        <source>Good for</source>
        <translation>擅长</translation>
    </message>
    <message>
        <source>Grant</source>
        <translation>授权</translation>
    </message>
    <message>
        <source>Green was set; blue was recalculated.</source>
        <translation>绿色为填入的值，蓝色为重新计算的结果。</translation>
    </message>
    <message>
        <source>Hand back</source>
        <translation>交还</translation>
    </message>
    <message>
        <source>Have the model mend it</source>
        <translation>让模型修正</translation>
    </message>
    <message>
        <source>Helper</source>
        <translation>助手</translation>
    </message>
    <message>
        <source>Helpers</source>
        <translation>助手</translation>
    </message>
    <message>
        <source>Helpers that work at the same time</source>
        <translation>同时工作的助手数</translation>
    </message>
    <message>
        <source>How it was done</source>
        <translation>具体做法</translation>
    </message>
    <message>
        <source>How {name} is started</source>
        <translation>{name} 的启动方式</translation>
    </message>
    <message>
        <source>Hugging Face, or a mirror of it. Downloads are kept in {folder}.</source>
        <translation>Hugging Face 或其镜像站。下载的文件保存在 {folder}。</translation>
    </message>
    <message>
        <source>Hugging Face, or a mirror of it. The file is checked either way.</source>
        <translation>Hugging Face 或其镜像站。无论从哪里下载，都会校验文件。</translation>
    </message>
    <message>
        <source>If the page asks to confirm, the answer is OK.</source>
        <translation>如果网页要求确认，将回答“确定”。</translation>
    </message>
    <message>
        <source>Images</source>
        <translation>识图</translation>
    </message>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>Import from OpenManus</source>
        <translation>从 OpenManus 导入</translation>
    </message>
    <message>
        <source>Import this? [y/N]</source>
        <translation>要导入吗？[y/N]</translation>
    </message>
    <message>
        <source>Import {subject}</source>
        <translation>导入 {subject}</translation>
    </message>
    <message>
        <source>Imported</source>
        <translation>已导入</translation>
    </message>
    <message>
        <source>Imported, but without keys and secrets, which no keyring took. Import again once one is unlocked, enter them in Settings, or set SAYSO_API_KEY.</source>
        <translation>已导入，但没有密钥环可保存密钥和机密信息，因此未包含它们。请解锁密钥环后重新导入，或在设置中输入，或设置 SAYSO_API_KEY。</translation>
    </message>
    <message>
        <source>Imported. OpenManus’s files are unchanged.</source>
        <translation>已导入。OpenManus 的文件未被改动。</translation>
    </message>
    <message>
        <source>In Settings, MCP tools, switch off those that you do not need.</source>
        <translation>请在“设置 &gt; MCP 工具”中停用不需要的工具。</translation>
    </message>
    <message>
        <source>In all</source>
        <translation>合计</translation>
    </message>
    <message>
        <source>In my workbook, change this and tell me the new totals: </source>
        <translation>在我的工作簿里做以下修改，并告诉我新的合计：</translation>
    </message>
    <message>
        <source>In progress</source>
        <translation>进行中</translation>
    </message>
    <message>
        <source>In the background</source>
        <translation>后台运行</translation>
    </message>
    <message>
        <source>In the draft</source>
        <translation>在草稿中</translation>
    </message>
    <message>
        <source>In the draft: {changes}</source>
        <translation>草稿中：{changes}</translation>
    </message>
    <message>
        <source>In the task “{title}”</source>
        <translation>在任务“{title}”中</translation>
    </message>
    <message>
        <source>In this folder</source>
        <translation>此文件夹</translation>
    </message>
    <message>
        <source>In this task&apos;s folder</source>
        <translation>此任务的文件夹</translation>
    </message>
    <message>
        <source>In your folder</source>
        <translation>文件夹中</translation>
    </message>
    <message>
        <source>In {file}: {mistake}</source>
        <translation>{file} 中：{mistake}</translation>
    </message>
    <message>
        <source>In {folder}</source>
        <translation>在 {folder} 中</translation>
    </message>
    <message>
        <source>Include “{new}”.</source>
        <translation>加上“{new}”。</translation>
    </message>
    <message>
        <source>Index</source>
        <translation>软件源</translation>
    </message>
    <message>
        <source>Index unreachable</source>
        <translation>无法连接软件源</translation>
    </message>
    <message>
        <source>Inline</source>
        <translation>单栏</translation>
    </message>
    <message>
        <source>Install</source>
        <translation>安装</translation>
    </message>
    <message>
        <source>Install LibreOffice to see the real pages.</source>
        <translation>安装 LibreOffice 即可看到真实页面。</translation>
    </message>
    <message>
        <source>Install failed</source>
        <translation>安装失败</translation>
    </message>
    <message>
        <source>Install {package}, whose code can run with your full rights</source>
        <translation>安装 {package}（它的代码能以你的全部权限运行）</translation>
    </message>
    <message>
        <source>Installed</source>
        <translation>已安装</translation>
    </message>
    <message>
        <source>Instructions</source>
        <translation>指令</translation>
    </message>
    <message>
        <source>Instructions that the agent loads when a job calls for them. Each is a folder with a SKILL.md, in {folder} or in a workspace&apos;s .agents/skills.</source>
        <translation>智能体在工作需要时加载的指令。每个技能都是一个含有 SKILL.md 的文件夹，位于 {folder} 或工作区的 .agents/skills 中。</translation>
    </message>
    <message>
        <source>Interrupted</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>It acts on {site} as you, if this browser is logged in there.</source>
        <translation>如果此浏览器已登录 {site}，它将以你的身份在该网站上操作。</translation>
    </message>
    <message>
        <source>It answered with HTTP {status}. Check its address.</source>
        <translation>它返回了 HTTP {status}。请检查它的地址。</translation>
    </message>
    <message>
        <source>It answered, but found nothing for a common word. Try another.</source>
        <translation>它有响应，但连常见词也搜不到结果。请换一个试试。</translation>
    </message>
    <message>
        <source>It can be run as a program.</source>
        <translation>它可以作为程序运行。</translation>
    </message>
    <message>
        <source>It can no longer be run as a program.</source>
        <translation>它将不能再作为程序运行。</translation>
    </message>
    <message>
        <source>It can reach only {hosts}. What it sends cannot be undone.</source>
        <translation>它只能访问 {hosts}。它发送的内容无法撤回。</translation>
    </message>
    <message>
        <source>It can reach the internet, and also the services on this computer and its network. What it sends cannot be undone.</source>
        <translation>它能访问互联网，也能访问本机及本地网络中的服务。它发送出去的内容无法撤销。</translation>
    </message>
    <message>
        <source>It cannot be drawn.</source>
        <translation>无法绘制。</translation>
    </message>
    <message>
        <source>It cannot be read.</source>
        <translation>无法读取。</translation>
    </message>
    <message>
        <source>It cannot be shown as a table.</source>
        <translation>无法以表格形式显示。</translation>
    </message>
    <message>
        <source>It changes nothing.</source>
        <translation>它不会更改任何内容。</translation>
    </message>
    <message>
        <source>It cites {address}, whose text the task never read.</source>
        <translation>它引用了 {address}，但任务从未读过其中的文字。</translation>
    </message>
    <message>
        <source>It closed its output.</source>
        <translation>它关闭了输出。</translation>
    </message>
    <message>
        <source>It closed the connection.</source>
        <translation>它关闭了连接。</translation>
    </message>
    <message>
        <source>It could not be exported. Try another folder.</source>
        <translation>无法导出。请换一个文件夹试试。</translation>
    </message>
    <message>
        <source>It could not be reached ({reason}).</source>
        <translation>无法连接（{reason}）。</translation>
    </message>
    <message>
        <source>It could not be started.</source>
        <translation>无法启动。</translation>
    </message>
    <message>
        <source>It could not go on, and its schedule allows no model to mend that.</source>
        <translation>它无法继续，而定时任务不允许使用模型来修复。</translation>
    </message>
    <message>
        <source>It could not go on.</source>
        <translation>无法继续。</translation>
    </message>
    <message>
        <source>It downloads a program of about 200 MB from {source}.</source>
        <translation>将从 {source} 下载一个约 200 MB 的程序。</translation>
    </message>
    <message>
        <source>It ended with exit status {status}.</source>
        <translation>它已退出，退出码为 {status}。</translation>
    </message>
    <message>
        <source>It failed partway ({ending}), so these changes may be incomplete.</source>
        <translation>它中途失败了（{ending}），因此这些更改可能不完整。</translation>
    </message>
    <message>
        <source>It failed {n} times in a row, so it is paused.</source>
        <translation>已连续失败 {n} 次，因此已暂停。</translation>
    </message>
    <message>
        <source>It failed.</source>
        <translation>失败了。</translation>
    </message>
    <message>
        <source>It failed: {reason}</source>
        <translation>它出错了：{reason}</translation>
    </message>
    <message>
        <source>It gave no answer in {n:g} seconds.</source>
        <translation>它在 {n:g} 秒内没有响应。</translation>
    </message>
    <message>
        <source>It has more than {n} cells.</source>
        <translation>它的单元格超过了 {n} 个。</translation>
    </message>
    <message>
        <source>It has more than {n} columns.</source>
        <translation>它超过了 {n} 列。</translation>
    </message>
    <message>
        <source>It has more than {n} lines.</source>
        <translation>它超过了 {n} 行。</translation>
    </message>
    <message>
        <source>It has more than {n} pages.</source>
        <translation>它超过了 {n} 页。</translation>
    </message>
    <message>
        <source>It has more than {n} parts.</source>
        <translation>它的部件超过 {n} 个。</translation>
    </message>
    <message>
        <source>It has no header.</source>
        <translation>它没有表头。</translation>
    </message>
    <message>
        <source>It has no key of its own, and none is handed from one server to another.</source>
        <translation>它没有自己的密钥，而一个服务器的密钥不会交给另一个服务器。</translation>
    </message>
    <message>
        <source>It has no pages.</source>
        <translation>它没有任何页面。</translation>
    </message>
    <message>
        <source>It has not ended.</source>
        <translation>尚未结束。</translation>
    </message>
    <message>
        <source>It has run, but Sayso held its changes back for a second look. Your folder is untouched.</source>
        <translation>已运行，但 Sayso 暂扣了它的更改，请你再看一遍。你的文件夹未被改动。</translation>
    </message>
    <message>
        <source>It has {names}.</source>
        <translation>现有的列：{names}。</translation>
    </message>
    <message>
        <source>It holds only pictures.</source>
        <translation>它只包含图片。</translation>
    </message>
    <message>
        <source>It holds what the task read and wrote, so look through it before you share it.</source>
        <translation>其中含有任务读取和写入的内容，分享前请先检查一遍。</translation>
    </message>
    <message>
        <source>It is a budget for a whole run, not a context size. Sayso limits calls and cost.</source>
        <translation>它是整次运行的预算，而不是上下文长度。Sayso 限制的是调用次数和费用。</translation>
    </message>
    <message>
        <source>It is a link that leads out of the folder.</source>
        <translation>它是指向文件夹之外的链接。</translation>
    </message>
    <message>
        <source>It is a web page or XML under a workbook&apos;s name. A copy named .html can be read.</source>
        <translation>这是用了工作簿扩展名的网页或 XML。改名为 .html 的副本可以读取。</translation>
    </message>
    <message>
        <source>It is already set up, but for its secrets.</source>
        <translation>它已经设置过了，只缺机密信息。</translation>
    </message>
    <message>
        <source>It is already set up.</source>
        <translation>它已经设置过了。</translation>
    </message>
    <message>
        <source>It is blank.</source>
        <translation>页面是空白的。</translation>
    </message>
    <message>
        <source>It is damaged, or not the kind of file that its name says.</source>
        <translation>它已损坏，或实际类型与文件名不符。</translation>
    </message>
    <message>
        <source>It is damaged, or takes too much time or memory to read.</source>
        <translation>它已损坏，或读取所需的时间或内存过多。</translation>
    </message>
    <message>
        <source>It is empty, or its drive is not connected.</source>
        <translation>它是空的，或所在的驱动器未连接。</translation>
    </message>
    <message>
        <source>It is empty.</source>
        <translation>它是空的。</translation>
    </message>
    <message>
        <source>It is in an old Office format. A copy saved as DOCX, PPTX or PDF can be read.</source>
        <translation>它是旧版 Office 格式。另存为 DOCX、PPTX 或 PDF 后即可读取。</translation>
    </message>
    <message>
        <source>It is kept in the cloud, and has not been downloaded.</source>
        <translation>它存放在云端，尚未下载。</translation>
    </message>
    <message>
        <source>It is larger than {size}.</source>
        <translation>它的大小超过了 {size}。</translation>
    </message>
    <message>
        <source>It is local-only because {folder} is. Change that in Settings, under General.</source>
        <translation>由于 {folder} 仅限本地，它也仅限本地。可在“设置 &gt; 通用”中更改。</translation>
    </message>
    <message>
        <source>It is not a CSV file or a workbook.</source>
        <translation>它不是 CSV 文件或工作簿。</translation>
    </message>
    <message>
        <source>It is not a text file.</source>
        <translation>它不是文本文件。</translation>
    </message>
    <message>
        <source>It is not an HTML or SVG file.</source>
        <translation>它不是 HTML 或 SVG 文件。</translation>
    </message>
    <message>
        <source>It is not text.</source>
        <translation>它不是文本。</translation>
    </message>
    <message>
        <source>It is not there. Its drive may not be connected.</source>
        <translation>它不存在。所在的驱动器可能未连接。</translation>
    </message>
    <message>
        <source>It is now permitted</source>
        <translation>现在获得的许可</translation>
    </message>
    <message>
        <source>It is of a kind that needs its own program. Choose Open.</source>
        <translation>这类文件需要专门的程序。请点“打开”。</translation>
    </message>
    <message>
        <source>It is outside the workspace.</source>
        <translation>它位于工作区之外。</translation>
    </message>
    <message>
        <source>It is probably a scan. To have scans read, ask Sayso in a task to install OCR.</source>
        <translation>它很可能是扫描件。要读取扫描件，请在任务中让 Sayso 安装 OCR。</translation>
    </message>
    <message>
        <source>It is protected against copying.</source>
        <translation>它有防复制保护。</translation>
    </message>
    <message>
        <source>It is protected by a password. A copy saved without one can be read.</source>
        <translation>它受密码保护。另存一份不带密码的副本即可读取。</translation>
    </message>
    <message>
        <source>It is running already.</source>
        <translation>它已在运行。</translation>
    </message>
    <message>
        <source>It is still starting, and joins in at your next message once it is ready.</source>
        <translation>它仍在启动，就绪后会从你的下一条消息起加入。</translation>
    </message>
    <message>
        <source>It is switched off.</source>
        <translation>它已停用。</translation>
    </message>
    <message>
        <source>It keeps running until it is stopped or Sayso closes. What it writes cannot be undone.</source>
        <translation>它会一直运行，直到被停止或 Sayso 关闭。它写入的内容无法撤销。</translation>
    </message>
    <message>
        <source>It keeps running until it is stopped or Sayso closes. Whatever it writes is discarded.</source>
        <translation>它会一直运行，直到被停止或 Sayso 关闭。它写入的所有内容都会被丢弃。</translation>
    </message>
    <message>
        <source>It leads to {site}.</source>
        <translation>它指向 {site}。</translation>
    </message>
    <message>
        <source>It leaves for: {examples}</source>
        <translation>页面会跳转到：{examples}</translation>
    </message>
    <message>
        <source>It looks like an example: {text}</source>
        <translation>它看起来是示例：{text}</translation>
    </message>
    <message>
        <source>It may hold passwords or keys.</source>
        <translation>它可能含有密码或密钥。</translation>
    </message>
    <message>
        <source>It may now read, beyond the usual</source>
        <translation>现在额外可以读取</translation>
    </message>
    <message>
        <source>It may now run without asking</source>
        <translation>现在无需询问即可运行</translation>
    </message>
    <message>
        <source>It names {hosts}, but nothing here can hold it to that.</source>
        <translation>它声明只访问 {hosts}，但这里无法强制它遵守。</translation>
    </message>
    <message>
        <source>It needed no approval.</source>
        <translation>无需批准。</translation>
    </message>
    <message>
        <source>It needs a value for “{names}”.</source>
        <translation>它需要“{names}”的值。</translation>
    </message>
    <message>
        <source>It needs the network, which a check does not have, for {examples}</source>
        <translation>检查时无法联网，而页面需要联网加载：{examples}</translation>
    </message>
    <message>
        <source>It needs your own {programs}. Running it lets commands in this folder read {folders} from now on, but not change them. You can take that back in Settings.</source>
        <translation>它需要你自己安装的 {programs}。运行后，此文件夹中的命令今后可以读取 {folders}，但不能更改。你可以在“设置”中收回该权限。</translation>
    </message>
    <message>
        <source>It needs {file}. {reason}</source>
        <translation>它需要 {file}。{reason}</translation>
    </message>
    <message>
        <source>It now says of itself: “{description}”</source>
        <translation>它现在的自述是：“{description}”</translation>
    </message>
    <message>
        <source>It now stores the results of its formulas.</source>
        <translation>它现在保存了公式的结果。</translation>
    </message>
    <message>
        <source>It passes each request on to another provider. Only models that take tools are listed.</source>
        <translation>它会把每个请求转发给其他服务商。这里只列出支持工具的模型。</translation>
    </message>
    <message>
        <source>It proposed:</source>
        <translation>提议的内容：</translation>
    </message>
    <message>
        <source>It ran for an hour, so it was stopped.</source>
        <translation>已运行一小时，因此被停止。</translation>
    </message>
    <message>
        <source>It reaches Bedrock with AWS credentials. Add it in Settings, with a Bedrock API key.</source>
        <translation>它使用 AWS 凭证连接 Bedrock。请在设置中用 Bedrock API 密钥添加。</translation>
    </message>
    <message>
        <source>It refused access (HTTP {status}). Check its key, which usually goes in “headers”.</source>
        <translation>它拒绝访问（HTTP {status}）。请检查它的密钥，通常填在“headers”中。</translation>
    </message>
    <message>
        <source>It replaces the server that you have by this name.</source>
        <translation>它将替换你现有的同名服务器。</translation>
    </message>
    <message>
        <source>It runs sealed, and its changes are thrown away. Without a sandbox it asks.</source>
        <translation>它在沙箱中隔离运行，产生的更改会被丢弃。没有沙箱时会先询问。</translation>
    </message>
    <message>
        <source>It sent a message of more than {size}.</source>
        <translation>它发送的消息超过了 {size}。</translation>
    </message>
    <message>
        <source>It serves OpenManus’s own tools, which Sayso has too.</source>
        <translation>它提供的是 OpenManus 自带的工具，Sayso 也有这些工具。</translation>
    </message>
    <message>
        <source>It sets up a part of OpenManus itself.</source>
        <translation>它设置的是 OpenManus 自身的功能。</translation>
    </message>
    <message>
        <source>It still needs {names}. Enter that in Settings, MCP tools.</source>
        <translation>它还需要 {names}。请在“设置 &gt; MCP 工具”中输入。</translation>
    </message>
    <message>
        <source>It still needs “{names}”, which you can enter once it is added.</source>
        <translation>它还需要“{names}”，可在添加后输入。</translation>
    </message>
    <message>
        <source>It takes a Bedrock API key, not AWS credentials, and serves only some models this way.</source>
        <translation>需要 Bedrock API 密钥，而不是 AWS 凭证；只有部分模型能以这种方式使用。</translation>
    </message>
    <message>
        <source>It unpacks to more than {size}.</source>
        <translation>它解压后超过了 {size}。</translation>
    </message>
    <message>
        <source>It wants you to sign in. If it takes a key instead, that goes in “headers”.</source>
        <translation>它要求你登录。如果它用的是密钥，请把密钥填在“headers”里。</translation>
    </message>
    <message>
        <source>It was cancelled.</source>
        <translation>已取消。</translation>
    </message>
    <message>
        <source>It was cut short {n} times.</source>
        <translation>它已被中断 {n} 次。</translation>
    </message>
    <message>
        <source>It was interrupted, and what it did is not known.</source>
        <translation>被中断，无法得知它做了什么。</translation>
    </message>
    <message>
        <source>It was stopped.</source>
        <translation>它已被停止。</translation>
    </message>
    <message>
        <source>It was withdrawn. {why}</source>
        <translation>已撤回。{why}</translation>
    </message>
    <message>
        <source>It works: the model called a tool, writing about {speed} tokens a second.</source>
        <translation>测试通过：模型调用了工具，每秒约输出 {speed} 个 token。</translation>
    </message>
    <message>
        <source>It works: the model called a tool.</source>
        <translation>测试通过：模型调用了工具。</translation>
    </message>
    <message>
        <source>It works: {n} result.</source>
        <translation>测试通过：{n} 条结果。</translation>
    </message>
    <message>
        <source>It works: {n} results.</source>
        <translation>测试通过：{n} 条结果。</translation>
    </message>
    <message>
        <source>It wrote: “{words}”</source>
        <translation>它的输出：“{words}”</translation>
    </message>
    <message>
        <source>Its answer does not follow the MCP protocol.</source>
        <translation>它的响应不符合 MCP 协议。</translation>
    </message>
    <message>
        <source>Its base_url holds a login or a query, which may be secret. Add it in Settings.</source>
        <translation>它的 base_url 含有登录信息或查询参数，可能涉及机密。请在设置中添加。</translation>
    </message>
    <message>
        <source>Its base_url is missing, a placeholder or not a web address.</source>
        <translation>它的 base_url 未填写、是占位符或不是网址。</translation>
    </message>
    <message>
        <source>Its check</source>
        <translation>它的检查</translation>
    </message>
    <message>
        <source>Its contents stay the same. Only its time of modification changes.</source>
        <translation>内容不变，仅修改时间改变。</translation>
    </message>
    <message>
        <source>Its context could not be found out, and may be only 4,096 tokens.</source>
        <translation>无法得知它的上下文长度，可能只有 4,096 个 token。</translation>
    </message>
    <message>
        <source>Its context of {tokens:,} tokens is too small to work in: Sayso needs at least {least:,}.</source>
        <translation>它的上下文只有 {tokens:,} 个 token，不足以工作：Sayso 至少需要 {least:,} 个。</translation>
    </message>
    <message>
        <source>Its draft has not been applied.</source>
        <translation>草稿尚未应用。</translation>
    </message>
    <message>
        <source>Its entry cannot be used: {cause}.</source>
        <translation>它的条目无法使用：{cause}。</translation>
    </message>
    <message>
        <source>Its entry in mcp.json cannot be used: {cause}.</source>
        <translation>它在 mcp.json 中的条目无法使用：{cause}。</translation>
    </message>
    <message>
        <source>Its folder {folder} does not exist.</source>
        <translation>它的文件夹 {folder} 不存在。</translation>
    </message>
    <message>
        <source>Its folder, config.toml or mcp.json</source>
        <translation>它的文件夹、config.toml 或 mcp.json</translation>
    </message>
    <message>
        <source>Its helper was stopped.</source>
        <translation>它的助手已被停止。</translation>
    </message>
    <message>
        <source>Its key comes with it.</source>
        <translation>它的密钥会一并导入。</translation>
    </message>
    <message>
        <source>Its key is a placeholder, so it looks like an example that was left in.</source>
        <translation>它的密钥是占位符，看起来是遗留的示例。</translation>
    </message>
    <message>
        <source>Its key is empty or a placeholder.</source>
        <translation>它的密钥为空或是占位符。</translation>
    </message>
    <message>
        <source>Its key is left: this server already has another.</source>
        <translation>不导入它的密钥：此服务器已有另一个密钥。</translation>
    </message>
    <message>
        <source>Its model has changed, so it waits for you to allow it again.</source>
        <translation>它的模型已变更，正等待你重新允许。</translation>
    </message>
    <message>
        <source>Its model is missing or a placeholder.</source>
        <translation>它的模型未填写或是占位符。</translation>
    </message>
    <message>
        <source>Its name, as the server knows it</source>
        <translation>模型在服务器上的名称</translation>
    </message>
    <message>
        <source>Its playbook has changed, so it waits for you to allow it again.</source>
        <translation>它的工作流已变更，正等待你重新允许。</translation>
    </message>
    <message>
        <source>Its run {when} failed. {cause}</source>
        <translation>{when}的运行失败了。{cause}</translation>
    </message>
    <message>
        <source>Its scripts change. Source shows how.</source>
        <translation>脚本有改动，可在“源码”中查看。</translation>
    </message>
    <message>
        <source>Its step was removed.</source>
        <translation>它所属的步骤已被移除。</translation>
    </message>
    <message>
        <source>Its tools are listed here once it runs.</source>
        <translation>服务器运行后，它的工具会列在这里。</translation>
    </message>
    <message>
        <source>JSON is off</source>
        <translation>未启用 JSON</translation>
    </message>
    <message>
        <source>JavaScript</source>
        <translation>JavaScript</translation>
    </message>
    <message>
        <source>Keep</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Keep it</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Keep logins between tasks</source>
        <translation>在任务之间保留登录状态</translation>
    </message>
    <message>
        <source>Keep only the cell changes in {name}</source>
        <translation>只保留 {name} 中单元格的更改</translation>
    </message>
    <message>
        <source>Keep them</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Keep this folder’s data local</source>
        <translation>将此文件夹的数据设为仅限本地</translation>
    </message>
    <message>
        <source>Kept in this computer&apos;s keyring, never in a file.</source>
        <translation>保存在本机的密钥环中，绝不写入文件。</translation>
    </message>
    <message>
        <source>Kept out of mcp.json, as secret: {names}.</source>
        <translation>以下内容属于机密信息，不会写入 mcp.json：{names}。</translation>
    </message>
    <message>
        <source>Key refused</source>
        <translation>密钥被拒</translation>
    </message>
    <message>
        <source>Keyring</source>
        <translation>密钥环</translation>
    </message>
    <message>
        <source>Kind of check</source>
        <translation>检查类型</translation>
    </message>
    <message>
        <source>Knowledge</source>
        <translation>知识库</translation>
    </message>
    <message>
        <source>Knowledge folders</source>
        <translation>知识库文件夹</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>Large: every tool</source>
        <translation>大模型：全部工具</translation>
    </message>
    <message>
        <source>Last, the summary. I have put a mistake in it. **Apply** it, and see whether Sayso notices.</source>
        <translation>最后是总结。我在里面故意写错了一处。请**应用**，看 Sayso 能否发现。</translation>
    </message>
    <message>
        <source>Later tasks are told it. It permits nothing, and you can change or delete it in Settings.</source>
        <translation>以后的任务会得知这条记忆。它不授予任何权限，你可以在设置中修改或删除它。</translation>
    </message>
    <message>
        <source>Layout and pictures are not compared.</source>
        <translation>版式和图片不参与比较。</translation>
    </message>
    <message>
        <source>Leave empty to keep the stored key</source>
        <translation>留空则沿用已保存的密钥</translation>
    </message>
    <message>
        <source>Leave out “{old}”.</source>
        <translation>去掉“{old}”。</translation>
    </message>
    <message>
        <source>Leaves for another address</source>
        <translation>会跳转到其他地址</translation>
    </message>
    <message>
        <source>Left out</source>
        <translation>不采用</translation>
    </message>
    <message>
        <source>Left unfinished</source>
        <translation>中途未完成</translation>
    </message>
    <message>
        <source>Left unmended: {fault}</source>
        <translation>尚未修正：{fault}</translation>
    </message>
    <message>
        <source>Let it search the web</source>
        <translation>允许它搜索网络</translation>
    </message>
    <message>
        <source>Let the agent read files. You can also drop files or folders here.</source>
        <translation>让智能体读取文件。也可以把文件或文件夹拖到这里。</translation>
    </message>
    <message>
        <source>LibreOffice could not draw it.</source>
        <translation>LibreOffice 无法绘制它。</translation>
    </message>
    <message>
        <source>LibreOffice took too long to draw it.</source>
        <translation>LibreOffice 绘制它的时间过长。</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Limits</source>
        <translation>上限</translation>
    </message>
    <message>
        <source>Line endings change from {old} to {new}.</source>
        <translation>换行符从 {old} 变为 {new}。</translation>
    </message>
    <message>
        <source>Line {first}</source>
        <translation>第 {first} 行</translation>
    </message>
    <message>
        <source>Line {n}: {text}</source>
        <translation>第 {n} 行：{text}</translation>
    </message>
    <message>
        <source>Lines {first}–{last}</source>
        <translation>第 {first}–{last} 行</translation>
    </message>
    <message>
        <source>List models</source>
        <translation>列出模型</translation>
    </message>
    <message>
        <source>Load it with a larger context, or choose another model.</source>
        <translation>请以更长的上下文加载它，或另选一个模型。</translation>
    </message>
    <message>
        <source>Loaded</source>
        <translation>已加载</translation>
    </message>
    <message>
        <source>Loading the model…</source>
        <translation>正在加载模型…</translation>
    </message>
    <message>
        <source>Local only</source>
        <translation>仅限本地</translation>
    </message>
    <message>
        <source>Local or hosted</source>
        <translation>本地或云端</translation>
    </message>
    <message>
        <source>Local-only folders</source>
        <translation>仅限本地的文件夹</translation>
    </message>
    <message>
        <source>Login needed</source>
        <translation>需要登录</translation>
    </message>
    <message>
        <source>Longest reply</source>
        <translation>回复长度上限</translation>
    </message>
    <message>
        <source>Look at the orders</source>
        <translation>查看订单</translation>
    </message>
    <message>
        <source>Look for changes</source>
        <translation>查找变动</translation>
    </message>
    <message>
        <source>Looked at {n} file</source>
        <translation>查看了 {n} 个文件</translation>
    </message>
    <message>
        <source>Looked at {n} files</source>
        <translation>查看了 {n} 个文件</translation>
    </message>
    <message>
        <source>Looked on the web</source>
        <translation>在网上查找</translation>
    </message>
    <message>
        <source>Looking at the files…</source>
        <translation>正在查看文件…</translation>
    </message>
    <message>
        <source>Looking for a keyring…</source>
        <translation>正在查找密钥环…</translation>
    </message>
    <message>
        <source>Looking for changes…</source>
        <translation>正在查找变动…</translation>
    </message>
    <message>
        <source>MASKED AS LIKELY SECRETS</source>
        <translation>疑似机密，已屏蔽</translation>
    </message>
    <message>
        <source>MCP</source>
        <translation>MCP</translation>
    </message>
    <message>
        <source>MCP client</source>
        <translation>MCP 客户端</translation>
    </message>
    <message>
        <source>MCP server “{name}”</source>
        <translation>MCP 服务器“{name}”</translation>
    </message>
    <message>
        <source>MCP servers</source>
        <translation>MCP 服务器</translation>
    </message>
    <message>
        <source>MCP tools</source>
        <translation>MCP 工具</translation>
    </message>
    <message>
        <source>Make default</source>
        <translation>设为默认</translation>
    </message>
    <message>
        <source>Make slides</source>
        <translation>制作幻灯片</translation>
    </message>
    <message>
        <source>Many recent models refuse a temperature, so Sayso sends none.</source>
        <translation>许多较新的模型不接受 temperature 参数，因此 Sayso 不发送它。</translation>
    </message>
    <message>
        <source>March goes into the workbook. The card shows the **recalculated total** before you apply.</source>
        <translation>把三月的数据写入工作簿。应用之前，卡片就会显示**重新计算的合计**。</translation>
    </message>
    <message>
        <source>March had {0} orders, worth {1} in all.</source>
        <translation>三月共有 {0} 笔订单，总额 {1}。</translation>
    </message>
    <message>
        <source>Mark “{title}” as {status}</source>
        <translation>将“{title}”标记为{status}</translation>
    </message>
    <message>
        <source>May be an older file</source>
        <translation>可以是原有的文件</translation>
    </message>
    <message>
        <source>Memories</source>
        <translation>记忆</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>记忆</translation>
    </message>
    <message>
        <source>Memory for each sandboxed process</source>
        <translation>沙箱中每个进程的内存上限</translation>
    </message>
    <message>
        <source>Mend this first: {cause}</source>
        <translation>请先修正：{cause}</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Missing files</source>
        <translation>缺失文件</translation>
    </message>
    <message>
        <source>Missing files: {examples}</source>
        <translation>缺失文件：{examples}</translation>
    </message>
    <message>
        <source>Mode</source>
        <translation>模式</translation>
    </message>
    <message>
        <source>Mode: {mode}. Boundary: {boundary}.</source>
        <translation>模式：{mode}。隔离方式：{boundary}。</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Model size</source>
        <translation>模型规模</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Mondays</source>
        <translation>每周一</translation>
    </message>
    <message>
        <source>Month’s end {time}</source>
        <translation>每月末 {time}</translation>
    </message>
    <message>
        <source>More</source>
        <translation>更多</translation>
    </message>
    <message>
        <source>Most calls</source>
        <translation>调用次数上限</translation>
    </message>
    <message>
        <source>Move</source>
        <translation>移动</translation>
    </message>
    <message>
        <source>Move down</source>
        <translation>下移</translation>
    </message>
    <message>
        <source>Move up</source>
        <translation>上移</translation>
    </message>
    <message>
        <source>Move {source} to {path}</source>
        <translation>将 {source} 移至 {path}</translation>
    </message>
    <message>
        <source>Moved from {path}. Its contents stay the same.</source>
        <translation>从 {path} 移来，内容不变。</translation>
    </message>
    <message>
        <source>Moves {n} file</source>
        <translation>移动 {n} 个文件</translation>
    </message>
    <message>
        <source>Moves {n} files</source>
        <translation>移动 {n} 个文件</translation>
    </message>
    <message>
        <source>My own GGUF file</source>
        <translation>我自己的 GGUF 文件</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Name the file.</source>
        <translation>请输入文件名。</translation>
    </message>
    <message>
        <source>Needed</source>
        <translation>必填</translation>
    </message>
    <message>
        <source>Needs a secret</source>
        <translation>缺少机密信息</translation>
    </message>
    <message>
        <source>Needs no key. Queries go to {destination}, which sometimes block them.</source>
        <translation>无需密钥。搜索词将发送至 {destination}，有时会被拦截。</translation>
    </message>
    <message>
        <source>Needs you to sign in</source>
        <translation>需要你登录</translation>
    </message>
    <message>
        <source>Never seen</source>
        <translation>来源不明</translation>
    </message>
    <message>
        <source>New</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>New helper</source>
        <translation>新建助手</translation>
    </message>
    <message>
        <source>New name</source>
        <translation>新名称</translation>
    </message>
    <message>
        <source>New sheet</source>
        <translation>新增工作表</translation>
    </message>
    <message>
        <source>New task</source>
        <translation>新建任务</translation>
    </message>
    <message>
        <source>Next claim</source>
        <translation>下一处</translation>
    </message>
    <message>
        <source>Next run {when}</source>
        <translation>下次运行：{when}</translation>
    </message>
    <message>
        <source>No account</source>
        <translation>无需账号</translation>
    </message>
    <message>
        <source>No address</source>
        <translation>缺少地址</translation>
    </message>
    <message>
        <source>No answer came in three minutes. Try again, or choose a smaller model.</source>
        <translation>三分钟内没有收到回复。请重试，或选择更小的模型。</translation>
    </message>
    <message>
        <source>No arguments</source>
        <translation>无参数</translation>
    </message>
    <message>
        <source>No background command is running.</source>
        <translation>没有正在运行的后台命令。</translation>
    </message>
    <message>
        <source>No browser was found. Install Chrome, Edge or Chromium, then try again.</source>
        <translation>未找到浏览器。请安装 Chrome、Edge 或 Chromium，然后重试。</translation>
    </message>
    <message>
        <source>No cell changes, only quotes, separators or empty rows.</source>
        <translation>单元格没有变化，只有引号、分隔符或空行不同。</translation>
    </message>
    <message>
        <source>No cell changes.</source>
        <translation>单元格没有变化。</translation>
    </message>
    <message>
        <source>No check</source>
        <translation>无检查</translation>
    </message>
    <message>
        <source>No copy of {path} was kept, so it cannot be restored.</source>
        <translation>没有保留 {path} 的副本，因此无法恢复。</translation>
    </message>
    <message>
        <source>No copy was saved.</source>
        <translation>没有保存副本。</translation>
    </message>
    <message>
        <source>No encoding is declared, so text may be garbled</source>
        <translation>未声明编码，文字可能出现乱码</translation>
    </message>
    <message>
        <source>No file has been changed.</source>
        <translation>还没有文件被改动。</translation>
    </message>
    <message>
        <source>No file was added or changed.</source>
        <translation>没有新增或修改任何文件。</translation>
    </message>
    <message>
        <source>No file was changed.</source>
        <translation>没有文件被改动。</translation>
    </message>
    <message>
        <source>No fitting version</source>
        <translation>没有合适的版本</translation>
    </message>
    <message>
        <source>No hosted model, search, site or MCP server gets the data in these folders.</source>
        <translation>这些文件夹中的数据不会提供给任何云端模型、搜索引擎、网站或 MCP 服务器。</translation>
    </message>
    <message>
        <source>No hosted model, search, site or MCP server gets this folder’s data.</source>
        <translation>此文件夹的数据不会提供给任何云端模型、搜索引擎、网站或 MCP 服务器。</translation>
    </message>
    <message>
        <source>No key</source>
        <translation>缺少密钥</translation>
    </message>
    <message>
        <source>No keyring is available, so the key is held in memory until Sayso closes.</source>
        <translation>没有可用的密钥环，密钥只会留在内存中，直到 Sayso 关闭。</translation>
    </message>
    <message>
        <source>No keyring took the key, so it lasts only until Sayso closes.</source>
        <translation>密钥未能存入密钥环，只保留到 Sayso 关闭为止。</translation>
    </message>
    <message>
        <source>No limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>No model</source>
        <translation>无模型</translation>
    </message>
    <message>
        <source>No model is set up yet. Add one above.</source>
        <translation>尚未设置模型。请在上方添加。</translation>
    </message>
    <message>
        <source>No model is set up. Choose one in Settings, or pass --base-url and --model.</source>
        <translation>尚未设置模型。请在设置中选择，或传入 --base-url 和 --model。</translation>
    </message>
    <message>
        <source>No output yet.</source>
        <translation>暂无输出。</translation>
    </message>
    <message>
        <source>No page is open</source>
        <translation>没有打开的页面</translation>
    </message>
    <message>
        <source>No passage comes near it.</source>
        <translation>没有相近的原文。</translation>
    </message>
    <message>
        <source>No plan yet. The agent proposes one for longer work, or you can start one.</source>
        <translation>还没有计划。工作较多时智能体会提出计划，你也可以自己拟一份。</translation>
    </message>
    <message>
        <source>No price is known for this model, so the spending limit does not apply.</source>
        <translation>此模型的价格未知，因此费用上限不起作用。</translation>
    </message>
    <message>
        <source>No problems</source>
        <translation>没有问题</translation>
    </message>
    <message>
        <source>No result of this task is out of date.</source>
        <translation>此任务没有过时的结果。</translation>
    </message>
    <message>
        <source>No sandbox · your full rights</source>
        <translation>无沙箱 · 拥有你的全部权限</translation>
    </message>
    <message>
        <source>No script was tried, since the first step needs the model or the network.</source>
        <translation>第一步需要模型或网络，因此未试运行任何脚本。</translation>
    </message>
    <message>
        <source>No secure connection to {url} could be made. Check its certificate, and whether the address should start with http://.</source>
        <translation>无法与 {url} 建立安全连接。请检查它的证书，并确认地址是否应以 http:// 开头。</translation>
    </message>
    <message>
        <source>No server yet. Choose “Add servers…” and paste its JSON.</source>
        <translation>还没有服务器。请选择“添加服务器…”并粘贴它的 JSON。</translation>
    </message>
    <message>
        <source>No such package</source>
        <translation>没有此软件包</translation>
    </message>
    <message>
        <source>No such request is waiting. It may have been settled already.</source>
        <translation>没有这项待处理的请求，它可能已被处理。</translation>
    </message>
    <message>
        <source>No task matches.</source>
        <translation>没有匹配的任务。</translation>
    </message>
    <message>
        <source>No tasks yet. Start one above.</source>
        <translation>还没有任务。请在上方新建。</translation>
    </message>
    <message>
        <source>No text could be read on {n:,} of its {all:,} pages. The rest is searched.</source>
        <translation>共 {all:,} 页，其中 {n:,} 页读不出文字。其余各页可以搜索。</translation>
    </message>
    <message>
        <source>No thanks</source>
        <translation>不用了</translation>
    </message>
    <message>
        <source>No timer could be set. Have your own scheduler call `sayso schedule run-due`. {cause}</source>
        <translation>无法设置系统定时器。请让你自己的调度程序调用 `sayso schedule run-due`。{cause}</translation>
    </message>
    <message>
        <source>No tool may change these paths, even with your approval.</source>
        <translation>任何工具都不能更改这些路径，即使你批准也不行。</translation>
    </message>
    <message>
        <source>No wheel</source>
        <translation>没有 wheel 包</translation>
    </message>
    <message>
        <source>None chosen</source>
        <translation>尚未选择</translation>
    </message>
    <message>
        <source>None found.</source>
        <translation>未找到。</translation>
    </message>
    <message>
        <source>None was asked</source>
        <translation>未请求任何模型</translation>
    </message>
    <message>
        <source>None yet. Add a folder of your documents.</source>
        <translation>暂无。请添加存放文档的文件夹。</translation>
    </message>
    <message>
        <source>None yet. Add one above, or accept the offer after you reject or edit a call.</source>
        <translation>暂无。可在上方添加，也可在拒绝或编辑调用后，按提示保存。</translation>
    </message>
    <message>
        <source>None.</source>
        <translation>无。</translation>
    </message>
    <message>
        <source>None. The agent asks you when it needs one.</source>
        <translation>无。智能体需要时会询问你。</translation>
    </message>
    <message>
        <source>Not achieved</source>
        <translation>未达成</translation>
    </message>
    <message>
        <source>Not all is read yet. The rest is when the agent next searches.</source>
        <translation>尚未全部读取。其余文档会在智能体下次搜索时读取。</translation>
    </message>
    <message>
        <source>Not all memories fit the model&apos;s context, so the older ones were left out.</source>
        <translation>模型的上下文容纳不下全部记忆，较早的记忆已略去。</translation>
    </message>
    <message>
        <source>Not applied</source>
        <translation>未应用</translation>
    </message>
    <message>
        <source>Not done</source>
        <translation>未完成</translation>
    </message>
    <message>
        <source>Not found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>Not imported</source>
        <translation>不导入</translation>
    </message>
    <message>
        <source>Not imported:</source>
        <translation>不导入：</translation>
    </message>
    <message>
        <source>Not known</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>Not known yet: Test connection finds out</source>
        <translation>尚不清楚：测试连接后可知</translation>
    </message>
    <message>
        <source>Not loaded, being outside the workspace, secret or too large: {examples}</source>
        <translation>因位于工作区之外、涉及机密或过大而未加载：{examples}</translation>
    </message>
    <message>
        <source>Not now</source>
        <translation>暂不处理</translation>
    </message>
    <message>
        <source>Not running</source>
        <translation>未运行</translation>
    </message>
    <message>
        <source>Not sandboxed</source>
        <translation>未使用沙箱</translation>
    </message>
    <message>
        <source>Not sandboxed, on a copy</source>
        <translation>无沙箱，在副本上运行</translation>
    </message>
    <message>
        <source>Not saved yet</source>
        <translation>尚未保存</translation>
    </message>
    <message>
        <source>Not search results</source>
        <translation>不是搜索结果</translation>
    </message>
    <message>
        <source>Not started</source>
        <translation>未开始</translation>
    </message>
    <message>
        <source>Notes, links, or hidden or merged cells change too. Inline shows those.</source>
        <translation>批注、链接、隐藏或合并的单元格也有变化，可在“单栏”中查看。</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Nothing can be taken back</source>
        <translation>所有内容都无法撤销</translation>
    </message>
    <message>
        <source>Nothing found</source>
        <translation>没有结果</translation>
    </message>
    <message>
        <source>Nothing found so far. Try again once the documents have been read.</source>
        <translation>暂时没有结果。请等文档读取完毕后再试。</translation>
    </message>
    <message>
        <source>Nothing found, or blocked</source>
        <translation>没有结果或被拦截</translation>
    </message>
    <message>
        <source>Nothing found. Try fewer or other words.</source>
        <translation>没有结果。请减少或更换词语。</translation>
    </message>
    <message>
        <source>Nothing runs yet. Each check&apos;s command will ask first.</source>
        <translation>目前还不会运行任何内容。每项检查的命令都会先询问你。</translation>
    </message>
    <message>
        <source>Nothing runs yet. You can change the plan at any moment.</source>
        <translation>目前还不会运行任何内容。你可以随时修改计划。</translation>
    </message>
    <message>
        <source>Nothing that you changed yourself is overwritten, and this can be taken back too.</source>
        <translation>你自己做的更改不会被覆盖，这次操作本身也可以撤销。</translation>
    </message>
    <message>
        <source>Nothing to set up</source>
        <translation>无需设置</translation>
    </message>
    <message>
        <source>Nothing to take back</source>
        <translation>没有需要撤销的内容</translation>
    </message>
    <message>
        <source>Nothing was imported.</source>
        <translation>未导入任何内容。</translation>
    </message>
    <message>
        <source>Nothing was saved, since {path} is in the way. Correct, rename or delete it.</source>
        <translation>{path} 占用了保存位置，因此未保存任何内容。请更正、重命名或删除它。</translation>
    </message>
    <message>
        <source>Nothing was saved.</source>
        <translation>未保存任何内容。</translation>
    </message>
    <message>
        <source>Nothing. What you grant can be read, and so sent to the model, but not changed.</source>
        <translation>无。你授权的内容可被读取，因而可能发送给模型，但不能被更改。</translation>
    </message>
    <message>
        <source>OCR failed on it.</source>
        <translation>OCR 识别失败。</translation>
    </message>
    <message>
        <source>Off</source>
        <translation>已停用</translation>
    </message>
    <message>
        <source>Ollama or LM Studio on this computer, or OpenAI, Anthropic, Qwen, DeepSeek and more.</source>
        <translation>本机的 Ollama、LM Studio，或 OpenAI、Anthropic、通义千问、DeepSeek 等。</translation>
    </message>
    <message>
        <source>Ollama runs this model with a context of only {tokens:,} tokens, so little of the work fits at once. Raise it in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000.</source>
        <translation>Ollama 只给这个模型 {tokens:,} 个 token 的上下文，一次装不下多少内容。请在 Ollama 的设置里调大，或用 OLLAMA_CONTEXT_LENGTH=64000 启动它。</translation>
    </message>
    <message>
        <source>Ollama silently drops what does not fit. Start it with OLLAMA_CONTEXT_LENGTH=64000, then test again.</source>
        <translation>Ollama 会悄悄丢弃容纳不下的内容。请在启动时设置 OLLAMA_CONTEXT_LENGTH=64000，然后重新测试。</translation>
    </message>
    <message>
        <source>Ollama’s default context can be as small as 4,096 tokens, and it silently drops the rest. Raise it in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000.</source>
        <translation>Ollama 的默认上下文可能只有 4,096 个 token，超出的部分会被悄悄丢弃。请在 Ollama 的设置中调高，或在启动时设置 OLLAMA_CONTEXT_LENGTH=64000。</translation>
    </message>
    <message>
        <source>On a new file</source>
        <translation>有新文件时</translation>
    </message>
    <message>
        <source>On day {n}</source>
        <translation>{n} 日</translation>
    </message>
    <message>
        <source>On its last day</source>
        <translation>最后一天</translation>
    </message>
    <message>
        <source>On macOS this sandbox is experimental.</source>
        <translation>在 macOS 上，此沙箱仍是实验性的。</translation>
    </message>
    <message>
        <source>On the draft</source>
        <translation>在草稿上执行</translation>
    </message>
    <message>
        <source>On the free tier, Google may use what you send to improve its products.</source>
        <translation>使用免费层级时，Google 可能会用你发送的内容改进其产品。</translation>
    </message>
    <message>
        <source>On the left, add a step, rename one, or drag one elsewhere. Then continue.</source>
        <translation>请在左侧添加一个步骤、给步骤改名，或把它拖到别处，然后继续。</translation>
    </message>
    <message>
        <source>On this computer or a private network: {hosts}.</source>
        <translation>位于本机或专用网络：{hosts}。</translation>
    </message>
    <message>
        <source>One HTML file, with its pictures inside…</source>
        <translation>单个 HTML 文件（内含图片）…</translation>
    </message>
    <message>
        <source>One at a time</source>
        <translation>逐个处理</translation>
    </message>
    <message>
        <source>One {size} download, or your own GGUF file. It runs on this computer, even offline.</source>
        <translation>只需下载一次（{size}），也可以用你自己的 GGUF 文件。在本机运行，离线也能用。</translation>
    </message>
    <message>
        <source>Only a rule for commands can be edited.</source>
        <translation>只有命令规则可以编辑。</translation>
    </message>
    <message>
        <source>Only a task that has ended in success can be saved as a playbook.</source>
        <translation>只有成功结束的任务才能保存为工作流。</translation>
    </message>
    <message>
        <source>Only a web server could load: {examples}</source>
        <translation>只能通过 Web 服务器加载：{examples}</translation>
    </message>
    <message>
        <source>Only code that stays inside the sandbox can be rehearsed.</source>
        <translation>只有不越出沙箱的代码才能预演。</translation>
    </message>
    <message>
        <source>Only in another source</source>
        <translation>只在别的来源中找到</translation>
    </message>
    <message>
        <source>Only its time</source>
        <translation>仅修改时间</translation>
    </message>
    <message>
        <source>Only plain, literal commands can be allowed for good.</source>
        <translation>只有简单且完全按字面执行的命令才能设为始终允许。</translation>
    </message>
    <message>
        <source>Only the beginning of its largest sheets is searched.</source>
        <translation>其中最大的几个工作表只有开头部分可以搜索。</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Open Sayso</source>
        <translation>打开 Sayso</translation>
    </message>
    <message>
        <source>Open a playbook</source>
        <translation>打开工作流</translation>
    </message>
    <message>
        <source>Open a playbook…</source>
        <translation>打开工作流…</translation>
    </message>
    <message>
        <source>Open mcp.json</source>
        <translation>打开 mcp.json</translation>
    </message>
    <message>
        <source>Open the files</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Open the folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>Open the page as it is now</source>
        <translation>打开现在的网页</translation>
    </message>
    <message>
        <source>Open the saved copy</source>
        <translation>打开保存的副本</translation>
    </message>
    <message>
        <source>Open this page in a real window, for a login or a captcha</source>
        <translation>在真实窗口中打开此页面，以便登录或完成验证码</translation>
    </message>
    <message>
        <source>Open {folder}</source>
        <translation>打开 {folder}</translation>
    </message>
    <message>
        <source>Opening Sayso&apos;s window</source>
        <translation>正在打开 Sayso 窗口</translation>
    </message>
    <message>
        <source>Opening the page…</source>
        <translation>正在打开页面…</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>选填</translation>
    </message>
    <message>
        <source>Optional, in tokens</source>
        <translation>选填，单位为 token</translation>
    </message>
    <message>
        <source>Optional, in tokens: more takes more memory</source>
        <translation>选填，单位为 token：越长越占内存</translation>
    </message>
    <message>
        <source>Optional: $ a million tokens read</source>
        <translation>选填：每百万输入 token（美元）</translation>
    </message>
    <message>
        <source>Optional: JSON that is added to each request</source>
        <translation>可选：加到每个请求里的 JSON</translation>
    </message>
    <message>
        <source>Optional: Test connection asks the server</source>
        <translation>选填：测试连接时会向服务器查询</translation>
    </message>
    <message>
        <source>Optional: for --profile, or “vision” to describe images for others</source>
        <translation>选填：供 --profile 使用；填“vision”则为其他模型描述图片</translation>
    </message>
    <message>
        <source>Optional: in place of the model&apos;s own</source>
        <translation>选填：用来代替模型自带的模板</translation>
    </message>
    <message>
        <source>Optional: temperature, from 0 to 2</source>
        <translation>可选：temperature，0 到 2</translation>
    </message>
    <message>
        <source>Original</source>
        <translation>原文</translation>
    </message>
    <message>
        <source>Original text</source>
        <translation>原文</translation>
    </message>
    <message>
        <source>Out of date</source>
        <translation>已过时</translation>
    </message>
    <message>
        <source>Out of date, now {figure}</source>
        <translation>已过时，现为 {figure}</translation>
    </message>
    <message>
        <source>Outcome</source>
        <translation>结局</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Outside, secret or oversized files were not loaded</source>
        <translation>未加载位于工作区之外、涉及机密或过大的文件</translation>
    </message>
    <message>
        <source>Overflows sideways</source>
        <translation>横向溢出</translation>
    </message>
    <message>
        <source>Overwrites {path} ({size}) with {other}, without leaving a copy in the folder.</source>
        <translation>将用 {other} 覆盖 {path}（{size}），且不在文件夹中留下副本。</translation>
    </message>
    <message>
        <source>PDF…</source>
        <translation>PDF…</translation>
    </message>
    <message>
        <source>PLAN</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>PLAYBOOKS</source>
        <translation>工作流</translation>
    </message>
    <message>
        <source>Package index</source>
        <translation>软件源</translation>
    </message>
    <message>
        <source>Packages: {names}</source>
        <translation>软件包：{names}</translation>
    </message>
    <message>
        <source>Page {n}</source>
        <translation>第 {n} 页</translation>
    </message>
    <message>
        <source>Pages</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>Pages are drawn only where Sayso has a sandbox for LibreOffice.</source>
        <translation>只有在 Sayso 能把 LibreOffice 放进沙箱时才会绘制页面。</translation>
    </message>
    <message>
        <source>Passage</source>
        <translation>原文</translation>
    </message>
    <message>
        <source>Paste the JSON from the server&apos;s instructions. You see what it runs before anything starts.</source>
        <translation>请粘贴服务器说明文档中的 JSON。启动之前，你会先看到它要运行什么。</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Paused in Sayso&apos;s window</source>
        <translation>已在 Sayso 窗口中暂停</translation>
    </message>
    <message>
        <source>Paused. Nothing new starts until you resume.</source>
        <translation>已暂停。在你继续之前，不会开始任何新操作。</translation>
    </message>
    <message>
        <source>Permissions change from {old} to {new}.</source>
        <translation>权限从 {old} 变为 {new}。</translation>
    </message>
    <message>
        <source>Phone width</source>
        <translation>手机宽度</translation>
    </message>
    <message>
        <source>Picture</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>Picture, at a phone&apos;s width…</source>
        <translation>手机宽度的长图…</translation>
    </message>
    <message>
        <source>Pictures not shown</source>
        <translation>未显示的图片</translation>
    </message>
    <message>
        <source>Pictures…</source>
        <translation>图片…</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Playbooks</source>
        <translation>工作流</translation>
    </message>
    <message>
        <source>Playbooks (*.toml)</source>
        <translation>工作流 (*.toml)</translation>
    </message>
    <message>
        <source>Point at</source>
        <translation>指向</translation>
    </message>
    <message>
        <source>PowerShell made no shortcut. Start Sayso by typing `sayso`.</source>
        <translation>PowerShell 没有创建快捷方式。请输入 `sayso` 来启动 Sayso。</translation>
    </message>
    <message>
        <source>Preparing a call…</source>
        <translation>正在准备调用…</translation>
    </message>
    <message>
        <source>Preparing the preview…</source>
        <translation>正在准备预览…</translation>
    </message>
    <message>
        <source>Press</source>
        <translation>按键</translation>
    </message>
    <message>
        <source>Press Ctrl+Tab to leave the editor.</source>
        <translation>按 Ctrl+Tab 离开编辑器。</translation>
    </message>
    <message>
        <source>Press {keys} in {target} on {site}</source>
        <translation>在 {site} 上的{target}中按 {keys}</translation>
    </message>
    <message>
        <source>Preview</source>
        <translation>预览</translation>
    </message>
    <message>
        <source>Previous claim</source>
        <translation>上一处</translation>
    </message>
    <message>
        <source>Price</source>
        <translation>价格</translation>
    </message>
    <message>
        <source>Price of tokens written</source>
        <translation>输出 token 的价格</translation>
    </message>
    <message>
        <source>Probably read, since it names them: {paths}</source>
        <translation>可能读取了（因为提到了它们）：{paths}</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Processes in the sandbox</source>
        <translation>沙箱中的进程数上限</translation>
    </message>
    <message>
        <source>Profile name</source>
        <translation>配置名称</translation>
    </message>
    <message>
        <source>Program</source>
        <translation>程序</translation>
    </message>
    <message>
        <source>Programs in {path}</source>
        <translation>{path} 中的程序</translation>
    </message>
    <message>
        <source>Programs, files and variables</source>
        <translation>程序、文件和变量</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Proposed text</source>
        <translation>提议的内容</translation>
    </message>
    <message>
        <source>Proposed · type here</source>
        <translation>提议的内容 · 在此输入</translation>
    </message>
    <message>
        <source>Proposes a plan of {n} step</source>
        <translation>提出了一份 {n} 步的计划</translation>
    </message>
    <message>
        <source>Proposes a plan of {n} steps</source>
        <translation>提出了一份 {n} 步的计划</translation>
    </message>
    <message>
        <source>Protect</source>
        <translation>保护</translation>
    </message>
    <message>
        <source>Protected paths</source>
        <translation>受保护的路径</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>Python</source>
        <translation>Python</translation>
    </message>
    <message>
        <source>Python packages</source>
        <translation>Python 软件包</translation>
    </message>
    <message>
        <source>Queries go to {destination}, which may charge for them.</source>
        <translation>搜索词将发送至 {destination}，可能产生费用。</translation>
    </message>
    <message>
        <source>Question</source>
        <translation>提问</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>RECENT</source>
        <translation>最近</translation>
    </message>
    <message>
        <source>Ran in {seconds} s.</source>
        <translation>已运行，用时 {seconds} 秒。</translation>
    </message>
    <message>
        <source>Ran the playbook “{name}”, with no model.</source>
        <translation>已运行工作流“{name}”，未使用模型。</translation>
    </message>
    <message>
        <source>Ran the playbook “{name}”.</source>
        <translation>已运行工作流“{name}”。</translation>
    </message>
    <message>
        <source>Rate-limited</source>
        <translation>频率受限</translation>
    </message>
    <message>
        <source>Read</source>
        <translation>读取</translation>
    </message>
    <message>
        <source>Read all public sites</source>
        <translation>读取所有公共网站</translation>
    </message>
    <message>
        <source>Read and draft changes in {folder}</source>
        <translation>读取 {folder} 并在其草稿中修改</translation>
    </message>
    <message>
        <source>Read each script, and change what you like. Every run asks as a task does.</source>
        <translation>请逐个阅读脚本，并按需修改。每次运行都会像任务一样询问你。</translation>
    </message>
    <message>
        <source>Read the page</source>
        <translation>读取页面</translation>
    </message>
    <message>
        <source>Read {pages}, from {site}</source>
        <translation>从 {site} 读取 {pages}</translation>
    </message>
    <message>
        <source>Read {path}</source>
        <translation>已读取 {path}</translation>
    </message>
    <message>
        <source>Read {site}</source>
        <translation>读取 {site}</translation>
    </message>
    <message>
        <source>Read: {paths}</source>
        <translation>读取了：{paths}</translation>
    </message>
    <message>
        <source>Reading {n:,} of {all:,}: {name}</source>
        <translation>正在读取 {n:,}/{all:,}：{name}</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>Reads {address}</source>
        <translation>读取 {address}</translation>
    </message>
    <message>
        <source>Reasoning</source>
        <translation>思考过程</translation>
    </message>
    <message>
        <source>Reasoning effort</source>
        <translation>思考强度</translation>
    </message>
    <message>
        <source>Redirected</source>
        <translation>被重定向</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Redo…</source>
        <translation>重做…</translation>
    </message>
    <message>
        <source>Refresh</source>
        <translation>刷新</translation>
    </message>
    <message>
        <source>Refreshing, since these changed: {paths}</source>
        <translation>以下文件已变更，正在刷新：{paths}</translation>
    </message>
    <message>
        <source>Region</source>
        <translation>地域</translation>
    </message>
    <message>
        <source>Rehearse</source>
        <translation>预演</translation>
    </message>
    <message>
        <source>Rehearse first</source>
        <translation>先预演</translation>
    </message>
    <message>
        <source>Rehearsed in the sandbox in {seconds} s.</source>
        <translation>已在沙箱中预演，用时 {seconds} 秒。</translation>
    </message>
    <message>
        <source>Rehearsing</source>
        <translation>预演中</translation>
    </message>
    <message>
        <source>Reject</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Reject and send</source>
        <translation>拒绝并发送</translation>
    </message>
    <message>
        <source>Rejected</source>
        <translation>已拒绝</translation>
    </message>
    <message>
        <source>Reject…</source>
        <translation>拒绝…</translation>
    </message>
    <message>
        <source>Reload</source>
        <translation>重新载入</translation>
    </message>
    <message>
        <source>Remember</source>
        <translation>记住</translation>
    </message>
    <message>
        <source>Remember this for later tasks?</source>
        <translation>要记住这一点，供以后的任务使用吗？</translation>
    </message>
    <message>
        <source>Remembered</source>
        <translation>已记住</translation>
    </message>
    <message>
        <source>Remembered everywhere. You can change it in Settings.</source>
        <translation>已记住，适用于所有位置。可在设置中修改。</translation>
    </message>
    <message>
        <source>Remembered for this folder. You can change it in Settings.</source>
        <translation>已记住，适用于此文件夹。可在设置中修改。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove all…</source>
        <translation>全部移除…</translation>
    </message>
    <message>
        <source>Remove the check</source>
        <translation>移除检查</translation>
    </message>
    <message>
        <source>Remove the schedule</source>
        <translation>删除此定时任务</translation>
    </message>
    <message>
        <source>Remove them</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Remove {folder}</source>
        <translation>移除 {folder}</translation>
    </message>
    <message>
        <source>Remove {name}</source>
        <translation>移除 {name}</translation>
    </message>
    <message>
        <source>Remove, with its key</source>
        <translation>连同密钥一起移除</translation>
    </message>
    <message>
        <source>Remove, with its secrets</source>
        <translation>连同机密信息一起移除</translation>
    </message>
    <message>
        <source>Removed line {n}: {text}</source>
        <translation>删除第 {n} 行：{text}</translation>
    </message>
    <message>
        <source>Removed the step “{title}”.</source>
        <translation>移除了步骤“{title}”。</translation>
    </message>
    <message>
        <source>Removed: {old}</source>
        <translation>删除：{old}</translation>
    </message>
    <message>
        <source>Removes the git repository in {path}</source>
        <translation>删除 {path} 中的 git 仓库</translation>
    </message>
    <message>
        <source>Removing…</source>
        <translation>正在移除…</translation>
    </message>
    <message>
        <source>Rename</source>
        <translation>重命名</translation>
    </message>
    <message>
        <source>Renamed from “{name}”</source>
        <translation>原名“{name}”</translation>
    </message>
    <message>
        <source>Renamed “{old_title}” to “{title}”.</source>
        <translation>将“{old_title}”重命名为“{title}”。</translation>
    </message>
    <message>
        <source>Renames “{old_title}” to “{title}”.</source>
        <translation>将把“{old_title}”重命名为“{title}”。</translation>
    </message>
    <message>
        <source>Reordered the steps.</source>
        <translation>调整了步骤顺序。</translation>
    </message>
    <message>
        <source>Report</source>
        <translation>报告</translation>
    </message>
    <message>
        <source>Request: {task}</source>
        <translation>任务要求：{task}</translation>
    </message>
    <message>
        <source>Research a topic</source>
        <translation>调研一个主题</translation>
    </message>
    <message>
        <source>Resource</source>
        <translation>资源</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>Restore the original</source>
        <translation>恢复原版</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Resume download ({size} left)</source>
        <translation>继续下载（还剩 {size}）</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Return to it…</source>
        <translation>回到这条路径…</translation>
    </message>
    <message>
        <source>Review</source>
        <translation>审阅</translation>
    </message>
    <message>
        <source>Review ({n})</source>
        <translation>审阅（{n}）</translation>
    </message>
    <message>
        <source>Review at the end</source>
        <translation>最后审阅</translation>
    </message>
    <message>
        <source>Review of the draft</source>
        <translation>审阅草稿</translation>
    </message>
    <message>
        <source>Review the draft now</source>
        <translation>立即审阅草稿</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>收回</translation>
    </message>
    <message>
        <source>Revoke {rule}</source>
        <translation>收回 {rule}</translation>
    </message>
    <message>
        <source>Rewrite only these sentences, so that they fit the refreshed figures. Change nothing else.</source>
        <translation>只改写下面这些句子，使其符合刷新后的数字。其他内容不要改动。</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行数</translation>
    </message>
    <message>
        <source>Rows: at least or exactly</source>
        <translation>行数：至少或恰好</translation>
    </message>
    <message>
        <source>Rules</source>
        <translation>规则</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Run JavaScript on {site}</source>
        <translation>在 {site} 上运行 JavaScript</translation>
    </message>
    <message>
        <source>Run a playbook</source>
        <translation>运行工作流</translation>
    </message>
    <message>
        <source>Run my schedules while Sayso is closed, too</source>
        <translation>Sayso 关闭时也运行我的定时任务</translation>
    </message>
    <message>
        <source>Run now</source>
        <translation>立即运行</translation>
    </message>
    <message>
        <source>Run the tests, find out why they fail, and fix the cause.</source>
        <translation>运行测试，找出失败的原因并修复。</translation>
    </message>
    <message>
        <source>Run without asking, commands that begin with:</source>
        <translation>以下列内容开头的命令将不经询问直接运行：</translation>
    </message>
    <message>
        <source>Run without asking, with any arguments, until it changes:</source>
        <translation>在此工具发生变化之前，无论参数是什么，都不经询问直接运行：</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Running Python needs Python 3.11 or later, and none was found on this computer. Install it as you would any program, or run this in a terminal: {command} Then restart Sayso.</source>
        <translation>运行 Python 代码需要 Python 3.11 或更高版本，但本机上没有找到。请像安装其他程序一样安装它，或在终端中运行：{command} 然后重启 Sayso。</translation>
    </message>
    <message>
        <source>Running offline</source>
        <translation>离线运行</translation>
    </message>
    <message>
        <source>Runs in the sandbox, and cannot change this folder.</source>
        <translation>在沙箱中运行，无法更改此文件夹。</translation>
    </message>
    <message>
        <source>Runs in the sandbox, and reaches only the hosts named. It can change only this folder, and you can undo that.</source>
        <translation>在沙箱中运行，只能访问所列主机。它只能更改此文件夹，且可以撤销。</translation>
    </message>
    <message>
        <source>Runs in the sandbox, with no network. It can change only this folder, and you can undo that.</source>
        <translation>在沙箱中运行，无法联网。它只能更改此文件夹，且这些更改可以撤销。</translation>
    </message>
    <message>
        <source>Runs in the sandbox, with the network. It can change only this folder, and you can undo that.</source>
        <translation>在沙箱中运行，可以联网。它只能更改此文件夹，且这些更改可以撤销。</translation>
    </message>
    <message>
        <source>Runs on a copy of this folder, with your full rights: it can reach all your files and the network. The copy guards against mistakes, not against malice.</source>
        <translation>在此文件夹的副本上运行，并拥有你的全部权限：可以访问你的所有文件和网络。副本能防失误，但防不了恶意。</translation>
    </message>
    <message>
        <source>Runs on this computer with your full rights: it can reach all your files and the network. Only changes inside the workspace can be undone.</source>
        <translation>将以你的全部权限在本机运行：它能访问你的所有文件和网络。只有工作区内的更改可以撤销。</translation>
    </message>
    <message>
        <source>Runs outside the sandbox, at {host}, and cannot be undone.</source>
        <translation>在沙箱之外的 {host} 上运行，且无法撤销。</translation>
    </message>
    <message>
        <source>Runs outside the sandbox, with the network. These packages and what they depend on go into the agent&apos;s own Python, which all tasks share. Undo does not remove them: Settings, Web can.</source>
        <translation>在沙箱之外运行，可以联网。这些软件包及其依赖将装入智能体自己的 Python 环境，由所有任务共用。撤销不会移除它们，但可在“设置 &gt; 网络”中移除。</translation>
    </message>
    <message>
        <source>Runs outside the sandbox, with your full rights, and cannot be undone.</source>
        <translation>在沙箱之外以你的全部权限运行，且无法撤销。</translation>
    </message>
    <message>
        <source>Run…</source>
        <translation>运行…</translation>
    </message>
    <message>
        <source>SCHEDULES</source>
        <translation>定时任务</translation>
    </message>
    <message>
        <source>Sampling</source>
        <translation>采样</translation>
    </message>
    <message>
        <source>Sandboxed · no network</source>
        <translation>沙箱 · 无网络</translation>
    </message>
    <message>
        <source>Sandboxed · web allowed</source>
        <translation>沙箱 · 可访问网页</translation>
    </message>
    <message>
        <source>Sandboxed, on a copy</source>
        <translation>在沙箱中，使用副本</translation>
    </message>
    <message>
        <source>Sandboxed, on a copy at another path</source>
        <translation>在沙箱中，于另一路径的副本上运行</translation>
    </message>
    <message>
        <source>Sandboxed, on an overlay</source>
        <translation>在沙箱中，使用叠加层</translation>
    </message>
    <message>
        <source>Saturdays</source>
        <translation>每周六</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Save anyway</source>
        <translation>仍要保存</translation>
    </message>
    <message>
        <source>Save as</source>
        <translation>另存为</translation>
    </message>
    <message>
        <source>Save as a playbook</source>
        <translation>保存为工作流</translation>
    </message>
    <message>
        <source>Save as a playbook…</source>
        <translation>保存为工作流…</translation>
    </message>
    <message>
        <source>Save the download source</source>
        <translation>保存下载源</translation>
    </message>
    <message>
        <source>Save {name}</source>
        <translation>保存 {name}</translation>
    </message>
    <message>
        <source>Saved</source>
        <translation>已保存</translation>
    </message>
    <message>
        <source>Saved as {names}</source>
        <translation>已保存为 {names}</translation>
    </message>
    <message>
        <source>Saved as {path}</source>
        <translation>已保存为 {path}</translation>
    </message>
    <message>
        <source>Saved. Run it from the start page, under Playbooks.</source>
        <translation>已保存。可在起始页的“工作流”下运行。</translation>
    </message>
    <message>
        <source>Saving…</source>
        <translation>正在保存…</translation>
    </message>
    <message>
        <source>Say what it is good for, in at most 500 characters.</source>
        <translation>请说明它擅长什么，最多 500 个字符。</translation>
    </message>
    <message>
        <source>Say what you would like done.</source>
        <translation>请说明你想做什么。</translation>
    </message>
    <message>
        <source>Sayso asked</source>
        <translation>Sayso 提问</translation>
    </message>
    <message>
        <source>Sayso can take over OpenManus’s models, keys and MCP servers. You see what it found before anything changes, and OpenManus’s files are left as they are.</source>
        <translation>Sayso 可以沿用 OpenManus 的模型、密钥和 MCP 服务器。做任何更改之前，你会先看到找到的内容；OpenManus 的文件保持原样。</translation>
    </message>
    <message>
        <source>Sayso cannot be sure of the results of the formulas in {file}, so it did not recalculate them. Excel will, when it opens the file.</source>
        <translation>Sayso 无法确定 {file} 中公式的结果，因此没有重新计算。Excel 打开文件时会重新计算。</translation>
    </message>
    <message>
        <source>Sayso cannot use its log {path}: {cause}. Check that the disk has room, then try again.</source>
        <translation>Sayso 无法使用日志 {path}：{cause}。请确认磁盘还有空间，然后重试。</translation>
    </message>
    <message>
        <source>Sayso does research, data and file work in a folder you pick, and nothing risky happens without your say-so.</source>
        <translation>Sayso 在你选定的文件夹中做调研、处理数据和文件。凡有风险的操作，都由你说了算。</translation>
    </message>
    <message>
        <source>Sayso has its own sandbox, and needs neither Docker nor Daytona.</source>
        <translation>Sayso 有自己的沙箱，不需要 Docker 或 Daytona。</translation>
    </message>
    <message>
        <source>Sayso has kept no copy to compare.</source>
        <translation>Sayso 没有保留可供比较的副本。</translation>
    </message>
    <message>
        <source>Sayso has no copy of it.</source>
        <translation>Sayso 没有它的副本。</translation>
    </message>
    <message>
        <source>Sayso has no such setting.</source>
        <translation>Sayso 没有这项设置。</translation>
    </message>
    <message>
        <source>Sayso is in the applications menu: {path}</source>
        <translation>Sayso 已加入应用程序菜单：{path}</translation>
    </message>
    <message>
        <source>Sayso is no longer in the applications menu.</source>
        <translation>Sayso 已从应用程序菜单中移除。</translation>
    </message>
    <message>
        <source>Sayso is waiting for you</source>
        <translation>Sayso 正在等你处理</translation>
    </message>
    <message>
        <source>Sayso keeps its own data inside {folder}, so it cannot work there. Pick another folder.</source>
        <translation>Sayso 把自己的数据存放在 {folder} 内，因此不能在那里工作。请另选一个文件夹。</translation>
    </message>
    <message>
        <source>Sayso needs to run a step&apos;s check</source>
        <translation>Sayso 需要运行某个步骤的检查</translation>
    </message>
    <message>
        <source>Sayso never switches the browser’s security off.</source>
        <translation>Sayso 绝不会关闭浏览器的安全防护。</translation>
    </message>
    <message>
        <source>Sayso said</source>
        <translation>Sayso 说</translation>
    </message>
    <message>
        <source>Sayso sets “{field}” itself</source>
        <translation>“{field}”由 Sayso 自己设置</translation>
    </message>
    <message>
        <source>Sayso starts and guards a browser of its own, and takes no options for it.</source>
        <translation>Sayso 会自行启动并看管浏览器，不接受相关选项。</translation>
    </message>
    <message>
        <source>Sayso stays in the tray, to run your schedules.</source>
        <translation>Sayso 将留在托盘中，以运行你的定时任务。</translation>
    </message>
    <message>
        <source>Sayso uses the system’s proxy.</source>
        <translation>Sayso 使用系统代理。</translation>
    </message>
    <message>
        <source>Sayso was closed while this ran.</source>
        <translation>运行期间 Sayso 被关闭。</translation>
    </message>
    <message>
        <source>Sayso will connect to this address each time it starts:</source>
        <translation>Sayso 每次启动时都会连接此地址：</translation>
    </message>
    <message>
        <source>Sayso&apos;s log of tasks was damaged. Tasks that were carried over whole: {count:,}. Any other can no longer be resumed or undone. Your folders are untouched, and the damaged log is kept in {path}.</source>
        <translation>Sayso 的任务日志已损坏。完整保留下来的任务有 {count:,} 个，其余任务都无法再继续或撤销。你的文件夹未被改动，损坏的日志保存在 {path}。</translation>
    </message>
    <message>
        <source>Sayso’s own browser sends the address, with any cookies that it has for that site. That cannot be undone. Reading there then needs no approval for the rest of this task.</source>
        <translation>Sayso 自己的浏览器会发送此地址，并附带它保存的该网站的所有 Cookie。这无法撤销。此后在此任务中读取该网站不再需要批准。</translation>
    </message>
    <message>
        <source>Sayso’s search engines are others. Choose one in Settings, Web.</source>
        <translation>Sayso 使用其他搜索引擎。请在“设置 &gt; 网络”中选择。</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>定时任务</translation>
    </message>
    <message>
        <source>Schedule…</source>
        <translation>定时运行…</translation>
    </message>
    <message>
        <source>Scratch folders and mirrors</source>
        <translation>临时文件夹和镜像</translation>
    </message>
    <message>
        <source>Screenshot</source>
        <translation>截图</translation>
    </message>
    <message>
        <source>Script</source>
        <translation>脚本</translation>
    </message>
    <message>
        <source>Script errors</source>
        <translation>脚本错误</translation>
    </message>
    <message>
        <source>Script errors: {examples}</source>
        <translation>脚本错误：{examples}</translation>
    </message>
    <message>
        <source>Script, on {address}</source>
        <translation>脚本，在 {address} 上运行</translation>
    </message>
    <message>
        <source>Script, with the network</source>
        <translation>脚本，可联网</translation>
    </message>
    <message>
        <source>Scripted tour (not a real model)</source>
        <translation>脚本导览（并非真实模型）</translation>
    </message>
    <message>
        <source>SearXNG needs its server&apos;s address. Enter it in Settings, Web.</source>
        <translation>SearXNG 需要服务器地址。请在“设置 &gt; 网络”中输入。</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Search address</source>
        <translation>搜索地址</translation>
    </message>
    <message>
        <source>Search engine</source>
        <translation>搜索引擎</translation>
    </message>
    <message>
        <source>Search files</source>
        <translation>搜索文件</translation>
    </message>
    <message>
        <source>Search tasks</source>
        <translation>搜索任务</translation>
    </message>
    <message>
        <source>Search the web with {destination}</source>
        <translation>搜索网页，使用 {destination}</translation>
    </message>
    <message>
        <source>Searching for “{query}”…</source>
        <translation>正在搜索“{query}”…</translation>
    </message>
    <message>
        <source>See the changes</source>
        <translation>查看改动</translation>
    </message>
    <message>
        <source>See what I attached.</source>
        <translation>请看附件。</translation>
    </message>
    <message>
        <source>Select all</source>
        <translation>全选</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Send a follow-up…</source>
        <translation>继续提出要求…</translation>
    </message>
    <message>
        <source>Send back</source>
        <translation>退回</translation>
    </message>
    <message>
        <source>Send back with this</source>
        <translation>退回并发送</translation>
    </message>
    <message>
        <source>Send back…</source>
        <translation>退回…</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Several playbooks are called “{name}”. Give the path of one: {paths}</source>
        <translation>有多个工作流都叫“{name}”。请给出其中一个的路径：{paths}</translation>
    </message>
    <message>
        <source>Sheet</source>
        <translation>工作表</translation>
    </message>
    <message>
        <source>Sheet removed</source>
        <translation>删除工作表</translation>
    </message>
    <message>
        <source>Sheet “{name}”</source>
        <translation>工作表“{name}”</translation>
    </message>
    <message>
        <source>Shell</source>
        <translation>Shell</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Show as pages</source>
        <translation>按页面显示</translation>
    </message>
    <message>
        <source>Show earlier messages</source>
        <translation>显示更早的消息</translation>
    </message>
    <message>
        <source>Show earlier ones</source>
        <translation>显示更早的</translation>
    </message>
    <message>
        <source>Show formulas</source>
        <translation>显示公式</translation>
    </message>
    <message>
        <source>Show secrets</source>
        <translation>显示机密信息</translation>
    </message>
    <message>
        <source>Show the cells</source>
        <translation>显示单元格</translation>
    </message>
    <message>
        <source>Show the conversation</source>
        <translation>显示对话</translation>
    </message>
    <message>
        <source>Show the file</source>
        <translation>显示文件</translation>
    </message>
    <message>
        <source>Show the folder</source>
        <translation>显示文件夹</translation>
    </message>
    <message>
        <source>Show the text</source>
        <translation>显示文本</translation>
    </message>
    <message>
        <source>Show {name}</source>
        <translation>查看 {name}</translation>
    </message>
    <message>
        <source>Show {path}</source>
        <translation>查看 {path}</translation>
    </message>
    <message>
        <source>Side by side</source>
        <translation>并排</translation>
    </message>
    <message>
        <source>Side panel</source>
        <translation>侧边面板</translation>
    </message>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
    <message>
        <source>Sign out</source>
        <translation>退出登录</translation>
    </message>
    <message>
        <source>Signing in failed: {reason}</source>
        <translation>登录失败：{reason}</translation>
    </message>
    <message>
        <source>Sites that the model may read</source>
        <translation>模型可以读取的网站</translation>
    </message>
    <message>
        <source>Size: {size}.</source>
        <translation>大小：{size}。</translation>
    </message>
    <message>
        <source>Skill</source>
        <translation>技能</translation>
    </message>
    <message>
        <source>Skills</source>
        <translation>技能</translation>
    </message>
    <message>
        <source>Small: a short prompt and simple tools</source>
        <translation>小模型：简短的提示词和简单的工具</translation>
    </message>
    <message>
        <source>Some changes could not be written. {cause}</source>
        <translation>部分更改未能写入。{cause}</translation>
    </message>
    <message>
        <source>Some of this is left out. Inline shows which parts.</source>
        <translation>其中有些部分未采用。可在“单栏”视图中查看是哪些。</translation>
    </message>
    <message>
        <source>Something to remember, such as “Write dates as 2026-03-01”</source>
        <translation>要记住的内容，如“日期写成 2026-03-01”</translation>
    </message>
    <message>
        <source>Something unexpected went wrong: {error}. The details are in faults.log.</source>
        <translation>发生意外错误：{error}。详情见 faults.log。</translation>
    </message>
    <message>
        <source>Sort the files in this folder into subfolders, and find the duplicates.</source>
        <translation>把这个文件夹里的文件分类放进子文件夹，并找出重复的文件。</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源码</translation>
    </message>
    <message>
        <source>Sources</source>
        <translation>来源</translation>
    </message>
    <message>
        <source>Sources ({n})</source>
        <translation>来源（{n}）</translation>
    </message>
    <message>
        <source>Space ticks a file or folder.</source>
        <translation>按空格键勾选文件或文件夹。</translation>
    </message>
    <message>
        <source>Space ticks a part. N and P go to the next and previous part.</source>
        <translation>按空格键勾选更改块。按 N 和 P 跳到下一个和上一个更改块。</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Start LM Studio’s server, and load a model that supports tools with a large context.</source>
        <translation>请启动 LM Studio 的服务器，并以较长的上下文加载支持工具的模型。</translation>
    </message>
    <message>
        <source>Start llama-server with a large --ctx-size. Older versions need --jinja for tools.</source>
        <translation>启动 llama-server 时请设置较大的 --ctx-size。旧版本需要加 --jinja 才能使用工具。</translation>
    </message>
    <message>
        <source>Start using Sayso</source>
        <translation>开始使用 Sayso</translation>
    </message>
    <message>
        <source>Start vLLM with --enable-auto-tool-choice, and the --tool-call-parser for your model.</source>
        <translation>启动 vLLM 时请加上 --enable-auto-tool-choice，以及与模型对应的 --tool-call-parser。</translation>
    </message>
    <message>
        <source>Started</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Steer the task at any time…</source>
        <translation>随时调整任务方向…</translation>
    </message>
    <message>
        <source>Step {n}</source>
        <translation>第 {n} 步</translation>
    </message>
    <message>
        <source>Step {n} has lost its script, so the model will do it each time.</source>
        <translation>第 {n} 步的脚本已被去掉，以后每次都将由模型完成。</translation>
    </message>
    <message>
        <source>Step {n}, “{title}”, fails: {cause}</source>
        <translation>第 {n} 步“{title}”失败：{cause}</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步骤</translation>
    </message>
    <message>
        <source>Steps: {counts}</source>
        <translation>步骤：{counts}</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stop here</source>
        <translation>到此为止</translation>
    </message>
    <message>
        <source>Stop keeping {folder} local</source>
        <translation>不再将 {folder} 设为仅限本地</translation>
    </message>
    <message>
        <source>Stop {helper}</source>
        <translation>停止 {helper}</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopped.</source>
        <translation>已停止。</translation>
    </message>
    <message>
        <source>Storage</source>
        <translation>存储空间</translation>
    </message>
    <message>
        <source>Success.</source>
        <translation>成功。</translation>
    </message>
    <message>
        <source>Such as 0 7 * * 1-5</source>
        <translation>例如 0 7 * * 1-5</translation>
    </message>
    <message>
        <source>Such as example.com, or * for all public sites</source>
        <translation>例如 example.com，或用 * 表示所有公开网站</translation>
    </message>
    <message>
        <source>Such as in/*.csv</source>
        <translation>例如 in/*.csv</translation>
    </message>
    <message>
        <source>Such as {example}</source>
        <translation>如 {example}</translation>
    </message>
    <message>
        <source>Such as {name}</source>
        <translation>如 {name}</translation>
    </message>
    <message>
        <source>Summarising earlier work to make room…</source>
        <translation>正在总结之前的工作以腾出空间…</translation>
    </message>
    <message>
        <source>Summary</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>Sundays</source>
        <translation>每周日</translation>
    </message>
    <message>
        <source>Supporting files</source>
        <translation>辅助文件</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>表格</translation>
    </message>
    <message>
        <source>Take over</source>
        <translation>接管</translation>
    </message>
    <message>
        <source>Take the password out of the address, and enter it as the key.</source>
        <translation>请从地址中去掉密码，改填到密钥一栏。</translation>
    </message>
    <message>
        <source>Take the tour</source>
        <translation>开始导览</translation>
    </message>
    <message>
        <source>Take the two-minute tour</source>
        <translation>体验两分钟导览</translation>
    </message>
    <message>
        <source>Take this file</source>
        <translation>采用此文件</translation>
    </message>
    <message>
        <source>Taken back: {paths}</source>
        <translation>已撤销：{paths}</translation>
    </message>
    <message>
        <source>Takes {size} on disk, and about {needed} of memory with a context of {tokens} tokens. This computer has {total} of memory.</source>
        <translation>占用 {size} 磁盘空间；上下文为 {tokens} 个 token 时，约需 {needed} 内存。本机内存为 {total}。</translation>
    </message>
    <message>
        <source>Task</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Task {id}. {reach}</source>
        <translation>任务 {id}。{reach}</translation>
    </message>
    <message>
        <source>Tasks</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Tell</source>
        <translation>吩咐</translation>
    </message>
    <message>
        <source>Tell the agent something. It reads this with its next result…</source>
        <translation>给智能体留言，它会随下一个结果一起读到…</translation>
    </message>
    <message>
        <source>Tell this helper…</source>
        <translation>吩咐这个助手…</translation>
    </message>
    <message>
        <source>Tell {helper}</source>
        <translation>吩咐 {helper}</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>Test connection</source>
        <translation>测试连接</translation>
    </message>
    <message>
        <source>Test model</source>
        <translation>测试模型</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>文本</translation>
    </message>
    <message>
        <source>Text that it contains</source>
        <translation>须包含的文字</translation>
    </message>
    <message>
        <source>That helper has finished.</source>
        <translation>那个助手已经结束了。</translation>
    </message>
    <message>
        <source>That is not a valid command: {cause}</source>
        <translation>这不是有效的命令：{cause}</translation>
    </message>
    <message>
        <source>That is too long. The most is {words:,} characters, and {columns} columns.</source>
        <translation>太长了。最多 {words:,} 个字符、{columns} 列。</translation>
    </message>
    <message>
        <source>That line is not JSON: {cause}</source>
        <translation>这一行不是 JSON：{cause}</translation>
    </message>
    <message>
        <source>That was neither an answer nor a call, so it was not acted on.</source>
        <translation>这既不是回答也不是调用，所以没有执行。</translation>
    </message>
    <message>
        <source>That was not saved. Enter a whole address, starting with http:// or https://.</source>
        <translation>未保存。请输入以 http:// 或 https:// 开头的完整地址。</translation>
    </message>
    <message>
        <source>That was the tour. On the right, Sayso has traced each figure of summary.md, and marked the one that is not in its source. Every change can be undone under **Changes**. To give Sayso real work, choose a model in Settings and start a new task.</source>
        <translation>导览到此结束。在右侧，Sayso 已追溯 summary.md 中的每个数字，并标出了与来源不符的那一个。所有改动都可以在**改动**页撤销。要交给 Sayso 真正的工作，请在设置中选择模型，再新建任务。</translation>
    </message>
    <message>
        <source>That was the tour. To give Sayso real work, choose a model in Settings.</source>
        <translation>导览到此结束。要交给 Sayso 真正的工作，请在设置中选择模型。</translation>
    </message>
    <message>
        <source>The API is paid for apart from a ChatGPT subscription.</source>
        <translation>API 单独计费，不包含在 ChatGPT 订阅中。</translation>
    </message>
    <message>
        <source>The API is paid for apart from a Claude subscription.</source>
        <translation>API 需要单独付费，不包含在 Claude 订阅里。</translation>
    </message>
    <message>
        <source>The API key has characters that no key has. Paste it again in Settings.</source>
        <translation>API 密钥中含有密钥不会用到的字符。请在设置中重新粘贴。</translation>
    </message>
    <message>
        <source>The Chrome, Edge or Chromium that is installed</source>
        <translation>已安装的 Chrome、Edge 或 Chromium</translation>
    </message>
    <message>
        <source>The MCP tool {tool}</source>
        <translation>MCP 工具 {tool}</translation>
    </message>
    <message>
        <source>The account at {url} is out of quota or credit. Top it up, then try again.</source>
        <translation>{url} 上的账户额度或余额已用完。请充值后重试。</translation>
    </message>
    <message>
        <source>The account must be topped up before it answers.</source>
        <translation>账户需要先充值才能使用。</translation>
    </message>
    <message>
        <source>The address still has {blank} in it. Fill that in.</source>
        <translation>地址中还留有 {blank}。请把它填好。</translation>
    </message>
    <message>
        <source>The agent can give a step to a helper, which starts afresh and asks you as the agent does. Each is a Markdown file in {folder}.</source>
        <translation>智能体可以把某个步骤交给助手。助手从全新的上下文开始，并像智能体一样询问你。每个助手都是 {folder} 中的一个 Markdown 文件。</translation>
    </message>
    <message>
        <source>The agent can search the PDF, Word, Excel, CSV, text, Markdown and HTML files in these folders without asking. They are indexed on this computer. What the agent finds goes to its model.</source>
        <translation>智能体无需询问，即可搜索这些文件夹中的 PDF、Word、Excel、CSV、文本、Markdown 和 HTML 文件。索引在本机建立。智能体找到的内容会发送给它的模型。</translation>
    </message>
    <message>
        <source>The agent has a question</source>
        <translation>智能体有个问题</translation>
    </message>
    <message>
        <source>The agent has made {n} calls in a row that repeat themselves and get nowhere. Tell it what to try instead, or stop it.</source>
        <translation>智能体已连续发出 {n} 次重复的调用，毫无进展。请告诉它换个什么做法，或让它停止。</translation>
    </message>
    <message>
        <source>The agent has made {n} calls, its limit. Answer to let it carry on, or stop it.</source>
        <translation>智能体已调用 {n} 次，达到上限。你可以回复让它继续，或让它停止。</translation>
    </message>
    <message>
        <source>The agent is going round in a circle</source>
        <translation>智能体在原地打转</translation>
    </message>
    <message>
        <source>The agent is no longer connected.</source>
        <translation>智能体已断开连接。</translation>
    </message>
    <message>
        <source>The agent no longer waits for it.</source>
        <translation>智能体已不再等待它。</translation>
    </message>
    <message>
        <source>The agent will use this browser:</source>
        <translation>智能体将使用此浏览器：</translation>
    </message>
    <message>
        <source>The agent works on a draft of the folder, and you review it once.</source>
        <translation>智能体在文件夹的草稿上工作，最后由你一次性审阅。</translation>
    </message>
    <message>
        <source>The agent&apos;s Python packages</source>
        <translation>智能体的 Python 软件包</translation>
    </message>
    <message>
        <source>The allowance for {name} is used up. Raise it, or choose another engine in Settings, Web.</source>
        <translation>{name} 的额度已用完。请提高额度，或在“设置 &gt; 网络”中另选搜索引擎。</translation>
    </message>
    <message>
        <source>The browser and its logins</source>
        <translation>浏览器及其登录状态</translation>
    </message>
    <message>
        <source>The browser could not open a window. Check that it starts by itself, then try again.</source>
        <translation>浏览器无法打开窗口。请确认它能单独启动，然后重试。</translation>
    </message>
    <message>
        <source>The browser did not start ({cause}). Name another one in Settings.</source>
        <translation>浏览器未能启动（{cause}）。请在设置中另选一个。</translation>
    </message>
    <message>
        <source>The built-in model does not run on this processor ({name}). Use a server or a hosted model.</source>
        <translation>内置模型无法在此处理器（{name}）上运行。请改用服务器或托管模型。</translation>
    </message>
    <message>
        <source>The built-in model has not been downloaded. Download it in Settings.</source>
        <translation>内置模型尚未下载。请在设置中下载。</translation>
    </message>
    <message>
        <source>The built-in model was stopped while it loaded. Try again.</source>
        <translation>内置模型在加载时被停止。请重试。</translation>
    </message>
    <message>
        <source>The built-in runtime could not load {name} ({cause}). Choose another model.</source>
        <translation>内置运行时无法加载 {name}（{cause}）。请另选一个模型。</translation>
    </message>
    <message>
        <source>The byte-order mark is removed.</source>
        <translation>去掉了字节顺序标记（BOM）。</translation>
    </message>
    <message>
        <source>The change to {path} cannot be undone: its {size} do not fit in the undo storage.</source>
        <translation>对 {path} 的更改无法撤销：其大小为 {size}，撤销存储空间容纳不下。</translation>
    </message>
    <message>
        <source>The chat template cannot be used ({cause}). Correct it, or choose another.</source>
        <translation>对话模板无法使用（{cause}）。请更正，或另选一个。</translation>
    </message>
    <message>
        <source>The check holds, but this task wrote {files} just as it was before.</source>
        <translation>检查已通过，但此任务写入的 {files} 与原来完全相同。</translation>
    </message>
    <message>
        <source>The check holds, on {files} as it was before the task.</source>
        <translation>检查已通过，但依据的是任务开始前就有的 {files}。</translation>
    </message>
    <message>
        <source>The check of step {n}</source>
        <translation>第 {n} 步的检查</translation>
    </message>
    <message>
        <source>The check of “{title}” fails. {why}</source>
        <translation>“{title}”的检查未通过。{why}</translation>
    </message>
    <message>
        <source>The check will be run again.</source>
        <translation>将重新运行这项检查。</translation>
    </message>
    <message>
        <source>The claim of success went back to the model</source>
        <translation>模型宣告的成功被退回</translation>
    </message>
    <message>
        <source>The code that worked it out</source>
        <translation>算出它的代码</translation>
    </message>
    <message>
        <source>The connection has ended.</source>
        <translation>连接已结束。</translation>
    </message>
    <message>
        <source>The connection to {url} broke. Try again.</source>
        <translation>与 {url} 的连接已断开。请重试。</translation>
    </message>
    <message>
        <source>The contents cannot be shown.</source>
        <translation>无法显示内容。</translation>
    </message>
    <message>
        <source>The contents change, and the size stays {size}.</source>
        <translation>内容有变化，大小仍为 {size}。</translation>
    </message>
    <message>
        <source>The conversation no longer fits the context of “{model}”. Start a new task, or use a model with a larger context.</source>
        <translation>对话已超出“{model}”的上下文长度。请新建任务，或使用上下文更长的模型。</translation>
    </message>
    <message>
        <source>The disk is full. Free some space, then try again.</source>
        <translation>磁盘已满。请释放一些空间，然后重试。</translation>
    </message>
    <message>
        <source>The download from {source} failed: {cause}. Check your connection and try again, or change the download source to a mirror.</source>
        <translation>从 {source} 下载失败：{cause}。请检查网络连接后重试，或将下载源改为镜像站。</translation>
    </message>
    <message>
        <source>The download source must start with http:// or https://.</source>
        <translation>下载源必须以 http:// 或 https:// 开头。</translation>
    </message>
    <message>
        <source>The download was damaged and is deleted. Try again, or change the download source.</source>
        <translation>下载的文件已损坏，现已删除。请重试，或更换下载源。</translation>
    </message>
    <message>
        <source>The draft is being applied. Undo it afterwards.</source>
        <translation>正在应用草稿。请等完成后再撤销。</translation>
    </message>
    <message>
        <source>The draft is empty.</source>
        <translation>草稿是空的。</translation>
    </message>
    <message>
        <source>The draft is kept. Review it when you like.</source>
        <translation>草稿已保留，可随时审阅。</translation>
    </message>
    <message>
        <source>The draft loses its later changes to: {paths}</source>
        <translation>草稿中对以下文件的后续修改将被撤回：{paths}</translation>
    </message>
    <message>
        <source>The draft of that moment is no longer kept, so the task cannot go back to it.</source>
        <translation>那一刻的草稿已不再保留，因此任务无法回退到那里。</translation>
    </message>
    <message>
        <source>The draft was discarded, so the playbook went no further.</source>
        <translation>草稿已丢弃，因此工作流没有继续执行。</translation>
    </message>
    <message>
        <source>The draft was discarded.</source>
        <translation>草稿已丢弃。</translation>
    </message>
    <message>
        <source>The encoding changes from {old} to {new}.</source>
        <translation>编码从 {old} 变为 {new}。</translation>
    </message>
    <message>
        <source>The extra fields are not JSON. Write them like {&quot;top_k&quot;: 20}.</source>
        <translation>附加字段不是 JSON。请写成 {&quot;top_k&quot;: 20} 这样。</translation>
    </message>
    <message>
        <source>The figures and quotations could not be traced. {cause}</source>
        <translation>无法追溯数字和引文。{cause}</translation>
    </message>
    <message>
        <source>The file is empty, since you have not approved, edited or rejected anything yet.</source>
        <translation>你还没有批准、编辑或拒绝过任何内容，因此文件是空的。</translation>
    </message>
    <message>
        <source>The files are already as they were.</source>
        <translation>文件已经是原来的样子。</translation>
    </message>
    <message>
        <source>The final newline is removed.</source>
        <translation>文件末尾的换行符被去掉。</translation>
    </message>
    <message>
        <source>The first {n:,} characters</source>
        <translation>前 {n:,} 个字符</translation>
    </message>
    <message>
        <source>The first {n} pages</source>
        <translation>前 {n} 页</translation>
    </message>
    <message>
        <source>The folder {path} does not exist. Put it back, or choose another.</source>
        <translation>文件夹 {path} 不存在。请将它放回原处，或另选一个。</translation>
    </message>
    <message>
        <source>The helper {file} was skipped: {cause}</source>
        <translation>已跳过助手 {file}：{cause}</translation>
    </message>
    <message>
        <source>The helper “{name}” finished</source>
        <translation>助手“{name}”结束工作</translation>
    </message>
    <message>
        <source>The helper “{name}” said</source>
        <translation>助手“{name}”说</translation>
    </message>
    <message>
        <source>The helper “{name}” started, with {model}</source>
        <translation>助手“{name}”开始工作，使用 {model}</translation>
    </message>
    <message>
        <source>The index of your documents cannot be used: {cause}.</source>
        <translation>你的文档索引无法使用：{cause}。</translation>
    </message>
    <message>
        <source>The index refused</source>
        <translation>软件源拒绝访问</translation>
    </message>
    <message>
        <source>The key has a character that keys never have. Copy it again.</source>
        <translation>密钥中含有密钥不会用到的字符。请重新复制。</translation>
    </message>
    <message>
        <source>The keyring did not take the key. Unlock it and try again, or go on anyway.</source>
        <translation>密钥未能存入密钥环。请解锁后重试，也可以直接继续。</translation>
    </message>
    <message>
        <source>The knowledge index</source>
        <translation>知识库索引</translation>
    </message>
    <message>
        <source>The last call failed.</source>
        <translation>最后一次调用失败了。</translation>
    </message>
    <message>
        <source>The link pointed to {old}, and will point to {new}.</source>
        <translation>链接原先指向 {old}，将改为指向 {new}。</translation>
    </message>
    <message>
        <source>The logins that were kept are forgotten, and so are this task’s.</source>
        <translation>保留的登录状态已清除，此任务的登录状态也已清除。</translation>
    </message>
    <message>
        <source>The message is empty.</source>
        <translation>消息是空的。</translation>
    </message>
    <message>
        <source>The mode became “{mode}”</source>
        <translation>模式改为“{mode}”</translation>
    </message>
    <message>
        <source>The model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>The model answers, but did not call the tool it was asked to, so it may be unable to do tasks. Test again, or choose a model or chat template that supports tools.</source>
        <translation>模型能回复，但没有按要求调用工具，因此可能无法完成任务。请重新测试，或选择支持工具的模型或对话模板。</translation>
    </message>
    <message>
        <source>The model called a tool.</source>
        <translation>模型调用了工具。</translation>
    </message>
    <message>
        <source>The model called the tool, but with unusable arguments. Test again, or choose another model.</source>
        <translation>模型调用了工具，但参数无法使用。请重新测试，或另选一个模型。</translation>
    </message>
    <message>
        <source>The model comes in to answer you.</source>
        <translation>模型介入，来回复你。</translation>
    </message>
    <message>
        <source>The model comes in: the check of “{title}” failed.</source>
        <translation>模型介入：“{title}”的检查未通过。</translation>
    </message>
    <message>
        <source>The model comes in: the playbook has no script for “{title}”.</source>
        <translation>模型介入：工作流中没有“{title}”的脚本。</translation>
    </message>
    <message>
        <source>The model comes in: the script for “{title}” failed.</source>
        <translation>模型介入：“{title}”的脚本运行失败。</translation>
    </message>
    <message>
        <source>The model comes in: the script for “{title}” may not have done its job.</source>
        <translation>模型介入：“{title}”的脚本可能没有达到目的。</translation>
    </message>
    <message>
        <source>The model comes in: you rejected the script for “{title}”.</source>
        <translation>模型介入：你拒绝了“{title}”的脚本。</translation>
    </message>
    <message>
        <source>The model comes in: “{title}” needs judgement or prose.</source>
        <translation>模型介入：“{title}”需要判断或撰写文字。</translation>
    </message>
    <message>
        <source>The model did not write a usable playbook ({cause}). Try again, or with another model.</source>
        <translation>模型没有写出可用的工作流（{cause}）。请重试，或换一个模型。</translation>
    </message>
    <message>
        <source>The model ended without having done what you asked.</source>
        <translation>模型没有完成你要求的事就结束了。</translation>
    </message>
    <message>
        <source>The model gives no answer. Try again, or choose another model.</source>
        <translation>模型没有给出回答。请重试，或换一个模型。</translation>
    </message>
    <message>
        <source>The model is mending its playbook (try {n} of {most})…</source>
        <translation>模型正在修正工作流（第 {n} 次，最多 {most} 次）…</translation>
    </message>
    <message>
        <source>The model is offered those that are ticked. A call asks until you allow its tool.</source>
        <translation>勾选的工具会提供给模型。在你允许某个工具之前，每次调用它都会询问你。</translation>
    </message>
    <message>
        <source>The model is reading the request: {percent}%</source>
        <translation>模型正在读取请求：{percent}%</translation>
    </message>
    <message>
        <source>The model is rewriting the task&apos;s steps as scripts…</source>
        <translation>模型正在把任务的步骤改写成脚本…</translation>
    </message>
    <message>
        <source>The model is the name of your deployment. Its target URI works as the address too.</source>
        <translation>模型一栏填写部署名称。部署的目标 URI 也可以用作地址。</translation>
    </message>
    <message>
        <source>The model needs {needed} more, and {folder} has {free} free. Free some space.</source>
        <translation>模型还需要 {needed} 空间，而 {folder} 仅剩 {free}。请释放一些空间。</translation>
    </message>
    <message>
        <source>The model only repeats what it was told. Try again, or choose a larger model.</source>
        <translation>模型只是在重复别人对它说的话。请重试，或换一个更大的模型。</translation>
    </message>
    <message>
        <source>The model ran out of room before it called a tool. Raise its limits.</source>
        <translation>模型还没调用工具就达到了长度上限。请调高上限。</translation>
    </message>
    <message>
        <source>The model said</source>
        <translation>模型说</translation>
    </message>
    <message>
        <source>The model says: “{purpose}”</source>
        <translation>模型的说法：“{purpose}”</translation>
    </message>
    <message>
        <source>The model wrote a tool call that cannot be read, so nothing was run. If it recurs, check the server’s tool-call parser and chat template, or choose another model.</source>
        <translation>模型写出的工具调用无法解析，因此没有执行任何操作。如果再次出现，请检查服务器的工具调用解析器和对话模板，或换一个模型。</translation>
    </message>
    <message>
        <source>The model wrote old figures into {paths}. They are marked, and it can rewrite them.</source>
        <translation>模型在 {paths} 中写下了旧数字。它们已被标出，可以请模型改写。</translation>
    </message>
    <message>
        <source>The model wrote this address after reading your files. All of it would be sent: {url}</source>
        <translation>这个网址是模型读过你的文件之后自己写的。整个网址都会发送出去：{url}</translation>
    </message>
    <message>
        <source>The model&apos;s answer</source>
        <translation>模型的回答</translation>
    </message>
    <message>
        <source>The model&apos;s context was shortened</source>
        <translation>模型的上下文已缩短</translation>
    </message>
    <message>
        <source>The model&apos;s reasoning</source>
        <translation>模型的思考过程</translation>
    </message>
    <message>
        <source>The model&apos;s replies keep running into its length limit. Raise that in Settings.</source>
        <translation>模型的回复一再达到长度上限。请在设置中调高上限。</translation>
    </message>
    <message>
        <source>The model’s address is missing or not a web address. Correct it in Settings.</source>
        <translation>模型的地址未填写或不是网址。请在设置中更正。</translation>
    </message>
    <message>
        <source>The model’s context is too small even for this test. Raise it.</source>
        <translation>模型的上下文太短，连这次测试都容纳不下。请调高。</translation>
    </message>
    <message>
        <source>The model’s default</source>
        <translation>模型的默认值</translation>
    </message>
    <message>
        <source>The model’s reply broke off before its end. Try again.</source>
        <translation>模型的回复中途断开了。请重试。</translation>
    </message>
    <message>
        <source>The model’s reply went on past any useful length, so it was dropped. Try again, and if it recurs, limit the length of replies in Settings.</source>
        <translation>模型的回复长得超出了合理范围，已被丢弃。请重试；如果再次出现，请在设置中限制回复长度。</translation>
    </message>
    <message>
        <source>The name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>The name “{name}” is taken. Choose another.</source>
        <translation>名称“{name}”已被占用。请换一个。</translation>
    </message>
    <message>
        <source>The nearest passage: </source>
        <translation>最相近的原文：</translation>
    </message>
    <message>
        <source>The new commits</source>
        <translation>新的提交</translation>
    </message>
    <message>
        <source>The next command runs in your folder itself, so the draft must be settled first.</source>
        <translation>下一条命令会直接在你的文件夹中运行，因此必须先处理草稿。</translation>
    </message>
    <message>
        <source>The page</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>The page crashed or replaced itself ({cause}). Check its scripts.</source>
        <translation>页面已崩溃或替换了自身（{cause}）。请检查它的脚本。</translation>
    </message>
    <message>
        <source>The page is blank</source>
        <translation>页面空白</translation>
    </message>
    <message>
        <source>The page is open in a window of its own, and the agent’s browsing waits. What you type there is not recorded or sent to the model. Hand it back, or close that window, when you are done.</source>
        <translation>页面已在独立窗口中打开，智能体暂停浏览。你在那里输入的内容不会被记录，也不会发送给模型。完成后请交还，或关闭那个窗口。</translation>
    </message>
    <message>
        <source>The page is {n:,} pixels tall, too tall for one picture. Save it as a PDF.</source>
        <translation>页面高 {n:,} 像素，一张图片放不下。请保存为 PDF。</translation>
    </message>
    <message>
        <source>The page leads to {url}</source>
        <translation>页面将跳转到 {url}</translation>
    </message>
    <message>
        <source>The page was still busy after {n} seconds. Look for a script that never stops.</source>
        <translation>页面在 {n} 秒后仍未空闲。请检查是否有停不下来的脚本。</translation>
    </message>
    <message>
        <source>The pages cannot be drawn.</source>
        <translation>无法绘制页面。</translation>
    </message>
    <message>
        <source>The parameter that takes the file</source>
        <translation>接收该文件的参数</translation>
    </message>
    <message>
        <source>The parameter {name}</source>
        <translation>参数 {name}</translation>
    </message>
    <message>
        <source>The pasted picture could not be saved.</source>
        <translation>无法保存粘贴的图片。</translation>
    </message>
    <message>
        <source>The path not taken</source>
        <translation>未采用的路径</translation>
    </message>
    <message>
        <source>The plan and what the model has heard return to that moment. You can come back here.</source>
        <translation>计划和模型所知的内容都会回到那一刻。你之后仍可回到这里。</translation>
    </message>
    <message>
        <source>The plan has changed since. Look at it again, then repeat your edit.</source>
        <translation>计划已有变动。请重新查看后再编辑一次。</translation>
    </message>
    <message>
        <source>The plan is yours to **change at any moment**.</source>
        <translation>计划由你做主，**随时可以修改**。</translation>
    </message>
    <message>
        <source>The playbook carries on.</source>
        <translation>工作流继续运行。</translation>
    </message>
    <message>
        <source>The playbook {path} cannot be used: {cause}.</source>
        <translation>工作流 {path} 无法使用：{cause}。</translation>
    </message>
    <message>
        <source>The playbook “{name}” makes the calls, until a note says that the model comes in.</source>
        <translation>调用将由工作流“{name}”发起，直到出现“模型介入”的提示为止。</translation>
    </message>
    <message>
        <source>The playbook&apos;s plan was not approved, so nothing was run.</source>
        <translation>工作流的计划未获批准，因此没有运行任何内容。</translation>
    </message>
    <message>
        <source>The program that reads documents did not start. Install Sayso again.</source>
        <translation>读取文档的程序未能启动。请重新安装 Sayso。</translation>
    </message>
    <message>
        <source>The provider’s content filter stopped the reply. Reword the task, or use another model.</source>
        <translation>服务商的内容过滤中止了回复。请换种说法描述任务，或使用其他模型。</translation>
    </message>
    <message>
        <source>The public Python Package Index, or a mirror&apos;s address</source>
        <translation>公共的 Python Package Index，或镜像站地址</translation>
    </message>
    <message>
        <source>The query goes to {destination}.</source>
        <translation>搜索词将发送至 {destination}。</translation>
    </message>
    <message>
        <source>The reply ran into its length limit, so it was not acted on.</source>
        <translation>回复达到长度上限，因此未予执行。</translation>
    </message>
    <message>
        <source>The request</source>
        <translation>任务要求</translation>
    </message>
    <message>
        <source>The rest is intact</source>
        <translation>其余内容完好</translation>
    </message>
    <message>
        <source>The reviewer, a model, doubts {n} sentence.</source>
        <translation>审阅助手（一个模型）对 {n} 句话有疑问。</translation>
    </message>
    <message>
        <source>The reviewer, a model, doubts {n} sentences.</source>
        <translation>审阅助手（一个模型）对 {n} 句话有疑问。</translation>
    </message>
    <message>
        <source>The sandbox lets a folder&apos;s commands use these, from outside that folder.</source>
        <translation>沙箱允许某个文件夹中的命令使用该文件夹之外的这些内容。</translation>
    </message>
    <message>
        <source>The saved copy</source>
        <translation>保存的副本</translation>
    </message>
    <message>
        <source>The script can do all that the page can, and send what it reads to any public site.</source>
        <translation>页面能做的事，这段脚本都能做，它还能把读到的内容发送给任何公共网站。</translation>
    </message>
    <message>
        <source>The script has no more to say. Choose a model in Settings, and start a new task.</source>
        <translation>脚本的内容已经讲完了。请在设置中选择模型，然后新建任务。</translation>
    </message>
    <message>
        <source>The scripts ran in the sandbox as far as step {n}, which needs the model or the network.</source>
        <translation>脚本已在沙箱中运行到第 {n} 步为止，该步需要模型或网络。</translation>
    </message>
    <message>
        <source>The scripts ran in the sandbox on this task&apos;s data, and their checks hold.</source>
        <translation>脚本已在沙箱中用此任务的数据运行，各项检查均已通过。</translation>
    </message>
    <message>
        <source>The scripts were not tried, since a parameter has no default.</source>
        <translation>有参数没有默认值，因此未试运行脚本。</translation>
    </message>
    <message>
        <source>The scripts were not tried, since there is no sandbox.</source>
        <translation>没有沙箱，因此未试运行脚本。</translation>
    </message>
    <message>
        <source>The scripts were not tried, since they need {names}.</source>
        <translation>脚本需要 {names}，因此未试运行。</translation>
    </message>
    <message>
        <source>The search through {name} was blocked, so there may well be results that it could not get. Try later, or choose another engine in Settings, Web.</source>
        <translation>通过 {name} 进行的搜索被拦截，很可能有结果未能获取。请稍后再试，或在“设置 &gt; 网络”中另选搜索引擎。</translation>
    </message>
    <message>
        <source>The server did not start</source>
        <translation>服务器未能启动</translation>
    </message>
    <message>
        <source>The server failed</source>
        <translation>服务器出错</translation>
    </message>
    <message>
        <source>The server gives it {n:,} tokens.</source>
        <translation>服务器为它提供 {n:,} 个 token。</translation>
    </message>
    <message>
        <source>The server had {cached:,} of the last request’s {read:,} tokens in its cache, which makes them quicker and cheaper to read.</source>
        <translation>上一个请求的 {read:,} 个 token 中，有 {cached:,} 个已在服务器的缓存里，读取更快也更便宜。</translation>
    </message>
    <message>
        <source>The server has written nothing.</source>
        <translation>服务器没有任何输出。</translation>
    </message>
    <message>
        <source>The server has {n} model. Test the connection to try it.</source>
        <translation>服务器上有 {n} 个模型。请测试连接，试用一下。</translation>
    </message>
    <message>
        <source>The server has {n} models. Choose one, then test the connection.</source>
        <translation>服务器上有 {n} 个模型。请选择一个，然后测试连接。</translation>
    </message>
    <message>
        <source>The server lists more tools than Sayso takes. These are the first.</source>
        <translation>服务器列出的工具数量超过了 Sayso 的上限，这里只有靠前的部分。</translation>
    </message>
    <message>
        <source>The server lists no models. Check the address, or type a model&apos;s name.</source>
        <translation>服务器没有列出任何模型。请检查地址，或直接输入模型名称。</translation>
    </message>
    <message>
        <source>The server said: “{quote}”</source>
        <translation>服务器返回：“{quote}”</translation>
    </message>
    <message>
        <source>The server sees your real folder, not the draft.</source>
        <translation>服务器看到的是你真实的文件夹，而不是草稿。</translation>
    </message>
    <message>
        <source>The server wants a valid API key. Check the key, then try again.</source>
        <translation>服务器需要有效的 API 密钥。请检查密钥后重试。</translation>
    </message>
    <message>
        <source>The server&apos;s JSON snippet</source>
        <translation>服务器的 JSON 片段</translation>
    </message>
    <message>
        <source>The settings file {path} cannot be used: {cause}. Correct it, then try again.</source>
        <translation>设置文件 {path} 无法使用：{cause}。请更正后重试。</translation>
    </message>
    <message>
        <source>The settings have changed since they were read. Nothing was imported. Try again.</source>
        <translation>设置在读取后又有变动，未导入任何内容。请重试。</translation>
    </message>
    <message>
        <source>The sheet “{sheet}” of {file}</source>
        <translation>{file} 的工作表“{sheet}”</translation>
    </message>
    <message>
        <source>The site can read the text as it is typed.</source>
        <translation>文字一经输入，网站就能读到。</translation>
    </message>
    <message>
        <source>The site gets the whole file, and may keep it.</source>
        <translation>网站会得到整个文件，并可能保留它。</translation>
    </message>
    <message>
        <source>The site learns of the choice.</source>
        <translation>网站会得知所选的内容。</translation>
    </message>
    <message>
        <source>The size changes from {old} to {new}.</source>
        <translation>大小从 {old} 变为 {new}。</translation>
    </message>
    <message>
        <source>The snippet</source>
        <translation>JSON 片段</translation>
    </message>
    <message>
        <source>The snippet names no server. Paste the JSON that holds “mcpServers”.</source>
        <translation>这段 JSON 中没有任何服务器。请粘贴含有“mcpServers”的 JSON。</translation>
    </message>
    <message>
        <source>The step {id} is not in the plan, or is listed twice.</source>
        <translation>步骤 {id} 不在计划中，或出现了两次。</translation>
    </message>
    <message>
        <source>The step “{title}” failed, and its schedule allows no model to mend it.</source>
        <translation>步骤“{title}”失败了，而定时任务不允许使用模型来修复。</translation>
    </message>
    <message>
        <source>The system’s proxy setting is not an HTTP or SOCKS5 address. Correct it, then try again.</source>
        <translation>系统的代理设置不是 HTTP 或 SOCKS5 地址。请更正后重试。</translation>
    </message>
    <message>
        <source>The table [{table}] has no effect.</source>
        <translation>[{table}] 表不起作用。</translation>
    </message>
    <message>
        <source>The task has reached its limit on calls</source>
        <translation>任务已达到调用次数上限</translation>
    </message>
    <message>
        <source>The task has reached its spending limit</source>
        <translation>任务已达到花费上限</translation>
    </message>
    <message>
        <source>The task is already going back.</source>
        <translation>任务已在回退中。</translation>
    </message>
    <message>
        <source>The task is not running.</source>
        <translation>任务未在运行。</translation>
    </message>
    <message>
        <source>The task is open in the window.</source>
        <translation>该任务已在窗口中打开。</translation>
    </message>
    <message>
        <source>The task must first end in success.</source>
        <translation>任务成功结束后才能保存。</translation>
    </message>
    <message>
        <source>The task waits until you answer.</source>
        <translation>任务会等你回答后再继续。</translation>
    </message>
    <message>
        <source>The task was stopped.</source>
        <translation>任务已停止。</translation>
    </message>
    <message>
        <source>The task’s own</source>
        <translation>与任务相同</translation>
    </message>
    <message>
        <source>The text itself stays the same.</source>
        <translation>文字本身没有变化。</translation>
    </message>
    <message>
        <source>The user answered</source>
        <translation>用户回答</translation>
    </message>
    <message>
        <source>The user approved a part at {time}:</source>
        <translation>用户于 {time} 批准了其中一部分：</translation>
    </message>
    <message>
        <source>The user approved it at {time}.</source>
        <translation>用户于 {time} 批准。</translation>
    </message>
    <message>
        <source>The user changed the model to {model}</source>
        <translation>用户将模型改为 {model}</translation>
    </message>
    <message>
        <source>The user edited it at {time}, into:</source>
        <translation>用户于 {time} 将其编辑为：</translation>
    </message>
    <message>
        <source>The user edited the plan</source>
        <translation>用户编辑了计划</translation>
    </message>
    <message>
        <source>The user had it rehearsed at {time}.</source>
        <translation>用户于 {time} 要求预演。</translation>
    </message>
    <message>
        <source>The user kept only the changes to the cells of {path} at {time}.</source>
        <translation>用户于 {time} 只保留了 {path} 中单元格的更改。</translation>
    </message>
    <message>
        <source>The user paused the task</source>
        <translation>用户暂停了任务</translation>
    </message>
    <message>
        <source>The user rejected it at {time}.</source>
        <translation>用户于 {time} 拒绝。</translation>
    </message>
    <message>
        <source>The user resumed the task</source>
        <translation>用户继续了任务</translation>
    </message>
    <message>
        <source>The user said</source>
        <translation>用户说</translation>
    </message>
    <message>
        <source>The user stopped the helper “{name}”</source>
        <translation>用户停止了助手“{name}”</translation>
    </message>
    <message>
        <source>The user went back to the moment just after {time}</source>
        <translation>用户回退到了 {time} 之后的那一刻</translation>
    </message>
    <message>
        <source>The values that it is given</source>
        <translation>传入的值</translation>
    </message>
    <message>
        <source>The vision model failed</source>
        <translation>视觉模型出错</translation>
    </message>
    <message>
        <source>The whole file</source>
        <translation>完整文件</translation>
    </message>
    <message>
        <source>The words that an allowed command begins with</source>
        <translation>被允许的命令开头的词</translation>
    </message>
    <message>
        <source>The “{name}” boundary does not work here. {advice}</source>
        <translation>隔离方式“{name}”在这里不可用。{advice}</translation>
    </message>
    <message>
        <source>Their contents stay the same</source>
        <translation>内容不变</translation>
    </message>
    <message>
        <source>There are no playbooks yet. Make one with `sayso playbook save TASK_ID`.</source>
        <translation>还没有工作流。可用 `sayso playbook save TASK_ID` 创建。</translation>
    </message>
    <message>
        <source>There is a helper of that name already.</source>
        <translation>已有同名的助手。</translation>
    </message>
    <message>
        <source>There is a playbook called “{name}” already. Give this one another name.</source>
        <translation>已有名为“{name}”的工作流。请换一个名称。</translation>
    </message>
    <message>
        <source>There is no browser at {path}. Correct or clear that path in Settings.</source>
        <translation>{path} 处没有浏览器。请在设置中更正或清空该路径。</translation>
    </message>
    <message>
        <source>There is no config.toml or mcp.json at {path}. Choose OpenManus’s folder, or one of those files.</source>
        <translation>{path} 处没有 config.toml 或 mcp.json。请选择 OpenManus 的文件夹，或这两个文件之一。</translation>
    </message>
    <message>
        <source>There is no display on which to open the window. On Linux, check DISPLAY or WAYLAND_DISPLAY, and any library named above. For `sayso mcp`, put those variables in the server&apos;s “env”: most agents do not pass them on.</source>
        <translation>没有可用来打开窗口的显示器。在 Linux 上，请检查 DISPLAY 或 WAYLAND_DISPLAY，以及上面提到的库。使用 `sayso mcp` 时，请把这些变量写入服务器的“env”：多数智能体不会传递它们。</translation>
    </message>
    <message>
        <source>There is no file at {path}. Choose a GGUF file.</source>
        <translation>{path} 处没有文件。请选择 GGUF 文件。</translation>
    </message>
    <message>
        <source>There is no file at {path}. Choose a chat template.</source>
        <translation>{path} 处没有文件。请选择对话模板。</translation>
    </message>
    <message>
        <source>There is no keyring, so keys and secrets cannot be kept. The rest can still be imported.</source>
        <translation>没有密钥环，无法保存密钥和机密信息。其余内容仍可导入。</translation>
    </message>
    <message>
        <source>There is no keyring, so the secret lasts until Sayso closes. It is written nowhere.</source>
        <translation>没有密钥环，机密信息只保留到 Sayso 关闭为止，不会写入任何地方。</translation>
    </message>
    <message>
        <source>There is no model profile called “{name}” in Settings.</source>
        <translation>设置中没有名为“{name}”的模型配置。</translation>
    </message>
    <message>
        <source>There is no playbook called “{name}”, and no such file. See `sayso playbook list`.</source>
        <translation>没有名为“{name}”的工作流，也没有这个文件。请查看 `sayso playbook list`。</translation>
    </message>
    <message>
        <source>There is no program at that path.</source>
        <translation>该路径下没有程序。</translation>
    </message>
    <message>
        <source>There is no program at {path}. Choose another, or leave it empty.</source>
        <translation>{path} 处没有程序。请另选一个，或留空。</translation>
    </message>
    <message>
        <source>There is no program called “{command}”. Install it, or give its full path.</source>
        <translation>没有名为“{command}”的程序。请安装它，或提供完整路径。</translation>
    </message>
    <message>
        <source>There is no program called “{command}”. Put its arguments in “args”, one by one.</source>
        <translation>没有名为“{command}”的程序。请把参数逐个填入“args”。</translation>
    </message>
    <message>
        <source>There is no sandbox ({fault}). To get one, run Sayso in WSL 2 or a Linux virtual machine.</source>
        <translation>没有沙箱（{fault}）。要获得沙箱，请在 WSL 2 或 Linux 虚拟机中运行 Sayso。</translation>
    </message>
    <message>
        <source>There is no sandbox here, so its code will wait for you in every run.</source>
        <translation>这里没有沙箱，因此每次运行时，它的代码都会等你批准。</translation>
    </message>
    <message>
        <source>There is no schedule with the id {id} that can be read.</source>
        <translation>没有 id 为 {id} 且可以读取的定时任务。</translation>
    </message>
    <message>
        <source>There is no such file.</source>
        <translation>没有这个文件。</translation>
    </message>
    <message>
        <source>There is no task with the id {id}.</source>
        <translation>没有 ID 为 {id} 的任务。</translation>
    </message>
    <message>
        <source>There is nothing to choose from until the call has been rehearsed.</source>
        <translation>预演这次调用之后，才有可供选择的内容。</translation>
    </message>
    <message>
        <source>There is nothing to import.</source>
        <translation>没有可导入的内容。</translation>
    </message>
    <message>
        <source>There is nothing to undo.</source>
        <translation>没有可撤销的内容。</translation>
    </message>
    <message>
        <source>There is too little memory for {name}, which needs about {memory}. Close other programs, or choose a smaller context or model in Settings.</source>
        <translation>内存不足，{name} 需要约 {memory}。请关闭其他程序，或在设置中选择更短的上下文或更小的模型。</translation>
    </message>
    <message>
        <source>These are Sayso’s own settings. Choose those of OpenManus.</source>
        <translation>这是 Sayso 自己的设置。请选择 OpenManus 的设置。</translation>
    </message>
    <message>
        <source>These changed in your folder itself while code ran on its copy. If that was not you, the code went round the copy, and Sayso cannot undo it: {paths}</source>
        <translation>代码在副本上运行期间，你的文件夹中的以下内容发生了变化。如果不是你改的，说明代码绕过了副本，Sayso 无法撤销：{paths}</translation>
    </message>
    <message>
        <source>These do not ask, whatever their arguments, until their definition or server changes.</source>
        <translation>在定义或服务器发生变化之前，这些工具无论参数是什么都不会询问你。</translation>
    </message>
    <message>
        <source>These look like figures of this run, which will be wrong next time:</source>
        <translation>以下内容像是本次运行得出的数字，下次运行时就不对了：</translation>
    </message>
    <message>
        <source>These run until you stop them, stop the task, or close Sayso.</source>
        <translation>这些命令会一直运行，直到你停止它们、停止任务或关闭 Sayso。</translation>
    </message>
    <message>
        <source>These values do not fit the playbook: {cause}.</source>
        <translation>这些值不适用于此工作流：{cause}。</translation>
    </message>
    <message>
        <source>They go in turn, and the rest ask again if one fails.</source>
        <translation>它们依次执行；若有一项失败，其余的会重新询问。</translation>
    </message>
    <message>
        <source>Thinking…</source>
        <translation>正在思考…</translation>
    </message>
    <message>
        <source>This acted outside the sandbox, and would now do so again.</source>
        <translation>此调用曾在沙箱之外产生作用，现在会再来一次。</translation>
    </message>
    <message>
        <source>This address was in no page, search result or message of yours. It may be made up.</source>
        <translation>这个地址没有出现在任何网页、搜索结果或你的消息中，可能是编造的。</translation>
    </message>
    <message>
        <source>This call needs a browser, and no Chrome, Edge or Chromium was found. The download takes about 500 MB in {folder}, and nothing is installed anywhere else. Approving allows only the download.</source>
        <translation>这次调用需要浏览器，但未找到 Chrome、Edge 或 Chromium。下载的内容将在 {folder} 中占用约 500 MB，不会在其他位置安装任何东西。批准仅表示允许这次下载。</translation>
    </message>
    <message>
        <source>This cannot be taken back: {call}</source>
        <translation>这一项无法撤回：{call}</translation>
    </message>
    <message>
        <source>This card does not offer that permit.</source>
        <translation>这张卡片不提供该许可。</translation>
    </message>
    <message>
        <source>This card does not offer to keep only the cells of that file.</source>
        <translation>此卡片不提供只保留该文件单元格更改的选项。</translation>
    </message>
    <message>
        <source>This code looks harmless, and so does my description of it. Press **Rehearse** to see what it really does. Then untick what you do not want, and apply the rest.</source>
        <translation>这段代码看起来无害，我对它的描述也一样。请点击**预演**，看看它实际会做什么，然后取消勾选不想要的更改，应用其余部分。</translation>
    </message>
    <message>
        <source>This code looks harmless, and so does my description of it. Press **Try on a copy** to see what it really does. Then untick what you do not want, and apply the rest.</source>
        <translation>这段代码看起来无害，我对它的描述也是。按 **在副本上试运行** 看看它实际会做什么，然后取消勾选不想要的部分，再应用其余部分。</translation>
    </message>
    <message>
        <source>This code wrote it, and the number is not typed in the code.</source>
        <translation>它由这段代码写出，而代码里并没有直接写这个数字。</translation>
    </message>
    <message>
        <source>This command will run each time Sayso starts, outside the sandbox and with your full rights:</source>
        <translation>Sayso 每次启动时，都会在沙箱之外以你的全部权限运行此命令：</translation>
    </message>
    <message>
        <source>This file cannot be previewed.</source>
        <translation>无法预览此文件。</translation>
    </message>
    <message>
        <source>This file cannot be previewed: {reason}.</source>
        <translation>无法预览此文件：{reason}。</translation>
    </message>
    <message>
        <source>This folder belongs to the git repository at {path}. Running it lets this task&apos;s commands read that repository and commit to it. Your files outside this folder cannot be changed.</source>
        <translation>此文件夹属于 {path} 处的 git 仓库。运行后，本任务的命令可以读取该仓库并向其提交。此文件夹之外的文件不会被更改。</translation>
    </message>
    <message>
        <source>This folder is local-only, but without a sandbox nothing keeps this code offline.</source>
        <translation>此文件夹仅限本地，但没有沙箱，无法阻止这段代码联网。</translation>
    </message>
    <message>
        <source>This folder is local-only. Only these names are sent: see that they give nothing away.</source>
        <translation>此文件夹仅限本地。只有这些名称会被发送：请确认它们不会泄露任何信息。</translation>
    </message>
    <message>
        <source>This folder, or one that was granted to the task, is local-only. Its data is kept from other agents, since their models may be hosted. Choose another folder, or lift the mark in Settings.</source>
        <translation>此文件夹或已授权给任务的某个文件夹仅限本地。其他智能体可能使用云端模型，因此不会向它们提供其中的数据。请另选一个文件夹，或在设置中取消该标记。</translation>
    </message>
    <message>
        <source>This is a question: send an answer.</source>
        <translation>这是提问：请发送回答。</translation>
    </message>
    <message>
        <source>This is not a question: approve, edit or reject it.</source>
        <translation>这不是提问：请批准、编辑或拒绝。</translation>
    </message>
    <message>
        <source>This is the text, without its layout.</source>
        <translation>这里只有文本，不含版式。</translation>
    </message>
    <message>
        <source>This kind of file is not read. A copy saved as PDF, DOCX or XLSX would be.</source>
        <translation>不读取这类文件。另存为 PDF、DOCX 或 XLSX 即可读取。</translation>
    </message>
    <message>
        <source>This looks like an example. Go back and put in your own: {text}</source>
        <translation>这看起来是示例。请返回并换成你自己的内容：{text}</translation>
    </message>
    <message>
        <source>This model cannot see images</source>
        <translation>此模型无法识图</translation>
    </message>
    <message>
        <source>This model needs both an address and a name. Add them in Settings.</source>
        <translation>此模型需要地址和名称。请在设置中填写。</translation>
    </message>
    <message>
        <source>This needs a sandbox.</source>
        <translation>这需要沙箱。</translation>
    </message>
    <message>
        <source>This playbook has no file parameter “{name}”.</source>
        <translation>此工作流没有名为“{name}”的文件参数。</translation>
    </message>
    <message>
        <source>This playbook has no parameter “{name}”. It has: {names}.</source>
        <translation>此工作流没有参数“{name}”。现有参数：{names}。</translation>
    </message>
    <message>
        <source>This repeats a call that you edited or rejected earlier.</source>
        <translation>这次调用和你之前修改或拒绝过的一次调用相同。</translation>
    </message>
    <message>
        <source>This runs each time Sayso starts, outside the sandbox, with your full rights:</source>
        <translation>Sayso 每次启动时，都会在沙箱之外以你的全部权限运行以下命令：</translation>
    </message>
    <message>
        <source>This sandbox cannot keep code from changing the permissions and times of your other files.</source>
        <translation>此沙箱无法阻止代码修改你其他文件的权限和时间。</translation>
    </message>
    <message>
        <source>This schedule cannot be read, so it does not run. It may be from a newer Sayso.</source>
        <translation>无法读取此定时任务，因此它不会运行。它可能来自更新版本的 Sayso。</translation>
    </message>
    <message>
        <source>This server offers no tools.</source>
        <translation>此服务器不提供任何工具。</translation>
    </message>
    <message>
        <source>This task cannot be read: its record is damaged, or was written by a newer Sayso. Its folder is untouched. Update Sayso, or start a new task.</source>
        <translation>无法读取此任务：它的记录已损坏，或是由更新版本的 Sayso 写入的。它的文件夹未被改动。请更新 Sayso，或新建任务。</translation>
    </message>
    <message>
        <source>This task did not write {files}. What is left over from before verifies nothing.</source>
        <translation>此任务没有写入 {files}。以前遗留的文件不能用来验证。</translation>
    </message>
    <message>
        <source>This task has cost about {cost}, and its limit is {limit}. Answer to let it spend that much again, or stop it.</source>
        <translation>此任务已花费约 {cost}，上限为 {limit}。回复即允许它再花费同样的额度，你也可以让它停止。</translation>
    </message>
    <message>
        <source>This task has local-only data, so it can remember only for its own folder.</source>
        <translation>此任务含有仅限本地的数据，因此只能为它自己的文件夹保存记忆。</translation>
    </message>
    <message>
        <source>This task has no such moment to go back to.</source>
        <translation>此任务没有这样一个可回退的时刻。</translation>
    </message>
    <message>
        <source>This task has not visited {site} before.</source>
        <translation>此任务尚未访问过 {site}。</translation>
    </message>
    <message>
        <source>This task has seen local-only data, and a later one here may send this to a hosted model.</source>
        <translation>此任务接触过仅限本地的数据，而这里以后的任务可能会把这条记忆发送给云端模型。</translation>
    </message>
    <message>
        <source>This task is no longer in Sayso&apos;s log, so it cannot go on. Start a new one.</source>
        <translation>此任务已不在 Sayso 的日志中，无法继续。请新建任务。</translation>
    </message>
    <message>
        <source>This task is open in another Sayso window or terminal. Close it there first.</source>
        <translation>此任务已在另一个 Sayso 窗口或终端中打开。请先在那里关闭。</translation>
    </message>
    <message>
        <source>This task made no change with the id {id}.</source>
        <translation>此任务没有 ID 为 {id} 的更改。</translation>
    </message>
    <message>
        <source>This task never began. Resume it with a message that says what to do.</source>
        <translation>此任务从未开始。请在继续时附上一条消息，说明要做什么。</translation>
    </message>
    <message>
        <source>This task&apos;s other calls can reach it without asking.</source>
        <translation>本任务的其他调用无需询问即可访问它。</translation>
    </message>
    <message>
        <source>This task’s data is local-only, and “{model}” is a hosted model. Choose a model that runs on this computer or its own network.</source>
        <translation>此任务的数据仅限本地，而“{model}”是云端模型。请选择在本机或本地网络中运行的模型。</translation>
    </message>
    <message>
        <source>This tool has changed since the model was told of it.</source>
        <translation>在告知模型之后，此工具发生了变化。</translation>
    </message>
    <message>
        <source>This tool, or its server, has changed since you allowed it.</source>
        <translation>在你允许之后，此工具或其服务器发生了变化。</translation>
    </message>
    <message>
        <source>This tour is a **script, not a model**, but the tools and the files are real. A task starts with a plan: read it on the right, then **approve** it.</source>
        <translation>这次导览**由脚本驱动，并非模型**，但工具和文件都是真实的。任务从计划开始：请先看看右侧的计划，然后**批准**。</translation>
    </message>
    <message>
        <source>Thursdays</source>
        <translation>每周四</translation>
    </message>
    <message>
        <source>Tidy a folder</source>
        <translation>整理文件夹</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Timed out</source>
        <translation>已超时</translation>
    </message>
    <message>
        <source>To answer in your own words, type in the message box.</source>
        <translation>想用自己的话回答，请在消息框中输入。</translation>
    </message>
    <message>
        <source>To do a job again next month, finish it once and choose More, then “Save as a playbook”.</source>
        <translation>下个月还要做同样的事？先完成一次，再选择“更多 &gt; 保存为工作流”。</translation>
    </message>
    <message>
        <source>To import</source>
        <translation>将导入</translation>
    </message>
    <message>
        <source>To import:</source>
        <translation>将导入：</translation>
    </message>
    <message>
        <source>To {helper}:</source>
        <translation>对 {helper}：</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 用量</translation>
    </message>
    <message>
        <source>Tool names, or * for all</source>
        <translation>工具名称，* 表示全部</translation>
    </message>
    <message>
        <source>Tools</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Tools that the model is offered</source>
        <translation>提供给模型的工具</translation>
    </message>
    <message>
        <source>Tour</source>
        <translation>导览</translation>
    </message>
    <message>
        <source>Tour: clean up orders.csv and summarise March</source>
        <translation>导览：整理 orders.csv 并汇总三月订单</translation>
    </message>
    <message>
        <source>Try a search</source>
        <translation>试着搜索</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Try and save</source>
        <translation>试运行并保存</translation>
    </message>
    <message>
        <source>Try on a copy</source>
        <translation>在副本上试运行</translation>
    </message>
    <message>
        <source>Trying the scripts in the sandbox. Your folder is untouched…</source>
        <translation>正在沙箱中试运行脚本。你的文件夹不会被改动…</translation>
    </message>
    <message>
        <source>Tuesdays</source>
        <translation>每周二</translation>
    </message>
    <message>
        <source>Turn the report in this folder into ten slides.</source>
        <translation>把这个文件夹里的报告做成十页幻灯片。</translation>
    </message>
    <message>
        <source>Two-minute tour</source>
        <translation>两分钟导览</translation>
    </message>
    <message>
        <source>Type</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Type into the proposed side. You will see the diff once more before it is written.</source>
        <translation>请在“提议的内容”一侧输入。写入前你还会再确认一次差异。</translation>
    </message>
    <message>
        <source>Type into {target} on {site}</source>
        <translation>在 {site} 上向{target}输入文字</translation>
    </message>
    <message>
        <source>Type k to keep only the changes to the cells of {path}.</source>
        <translation>输入 k 只保留 {path} 中单元格的更改。</translation>
    </message>
    <message>
        <source>Type the command.</source>
        <translation>请输入命令。</translation>
    </message>
    <message>
        <source>Type to replace it</source>
        <translation>输入新值即可替换</translation>
    </message>
    <message>
        <source>Type y to apply, n COMMENT to send it back, or d to discard it.</source>
        <translation>输入 y 应用，输入“n 意见”退回，输入 d 丢弃。</translation>
    </message>
    <message>
        <source>Type y to approve, {rehearse}{edit} to edit, or n REASON to reject.</source>
        <translation>输入 y 批准，{rehearse}输入{edit}编辑，输入“n 原因”拒绝。</translation>
    </message>
    <message>
        <source>Type y to try these scripts in the sandbox and save them, or n to give up.</source>
        <translation>输入 y 在沙箱中试运行这些脚本并保存，输入 n 放弃。</translation>
    </message>
    <message>
        <source>Type your answer…</source>
        <translation>输入你的回答…</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Undo all…</source>
        <translation>全部撤销…</translation>
    </message>
    <message>
        <source>Undo holds {used} of {limit}.</source>
        <translation>撤销存储空间已用 {used}，共 {limit}。</translation>
    </message>
    <message>
        <source>Undo its changes…</source>
        <translation>撤销它的更改…</translation>
    </message>
    <message>
        <source>Undo left some files alone</source>
        <translation>撤销时有些文件未作改动</translation>
    </message>
    <message>
        <source>Undo storage</source>
        <translation>撤销存储空间</translation>
    </message>
    <message>
        <source>Undo storage in use</source>
        <translation>已用的撤销存储空间</translation>
    </message>
    <message>
        <source>Undo the deletion</source>
        <translation>撤销删除</translation>
    </message>
    <message>
        <source>Undo this file…</source>
        <translation>撤销此文件…</translation>
    </message>
    <message>
        <source>Undo…</source>
        <translation>撤销…</translation>
    </message>
    <message>
        <source>Unreachable</source>
        <translation>无法连接</translation>
    </message>
    <message>
        <source>Update a workbook</source>
        <translation>更新工作簿</translation>
    </message>
    <message>
        <source>Update the workbook</source>
        <translation>更新工作簿</translation>
    </message>
    <message>
        <source>Updating…</source>
        <translation>正在更新…</translation>
    </message>
    <message>
        <source>Upload</source>
        <translation>上传</translation>
    </message>
    <message>
        <source>Upload {file} to {site}</source>
        <translation>把 {file} 上传到 {site}</translation>
    </message>
    <message>
        <source>Use my edit</source>
        <translation>采用我的编辑</translation>
    </message>
    <message>
        <source>Use the built-in model</source>
        <translation>使用内置模型</translation>
    </message>
    <message>
        <source>Use the git repository at {path}</source>
        <translation>使用 {path} 处的 git 仓库</translation>
    </message>
    <message>
        <source>Use your own {program}, which lets commands read {folders}</source>
        <translation>使用你自己的 {program}，命令将可以读取 {folders}</translation>
    </message>
    <message>
        <source>Use {model}, for at most {cost} a run, and run its code in the sandbox, offline</source>
        <translation>使用 {model}，每次运行最多花费 {cost}，并在沙箱中离线运行它的代码</translation>
    </message>
    <message>
        <source>Use {name}</source>
        <translation>启用 {name}</translation>
    </message>
    <message>
        <source>Use “{new}” rather than “{old}”.</source>
        <translation>用“{new}”，不要用“{old}”。</translation>
    </message>
    <message>
        <source>Verified</source>
        <translation>已验证</translation>
    </message>
    <message>
        <source>View</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Visit</source>
        <translation>访问</translation>
    </message>
    <message>
        <source>Visit an address that the model wrote</source>
        <translation>访问模型自己写的网址</translation>
    </message>
    <message>
        <source>Visit {site}</source>
        <translation>访问 {site}</translation>
    </message>
    <message>
        <source>WAITING FOR YOU</source>
        <translation>等你处理</translation>
    </message>
    <message>
        <source>Waiting for a command that is running in this folder</source>
        <translation>正在等待此文件夹中运行的一条命令</translation>
    </message>
    <message>
        <source>Waiting for an MCP client. This command belongs in another agent&apos;s settings.</source>
        <translation>正在等待 MCP 客户端。此命令应写在另一个智能体的设置中。</translation>
    </message>
    <message>
        <source>Waiting for its turn</source>
        <translation>排队中</translation>
    </message>
    <message>
        <source>Waiting for the model…</source>
        <translation>正在等待模型…</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等你处理</translation>
    </message>
    <message>
        <source>Waiting for you in Sayso&apos;s window</source>
        <translation>正在 Sayso 窗口中等你处理</translation>
    </message>
    <message>
        <source>Waiting for your browser…</source>
        <translation>正在等待浏览器…</translation>
    </message>
    <message>
        <source>Wants to install OCR, which reads scans and takes 400 MB: {names}</source>
        <translation>请求安装 OCR（用于读取扫描件，占用 400 MB）：{names}</translation>
    </message>
    <message>
        <source>Wants to install the data and Office set: {names}</source>
        <translation>请求安装数据与 Office 套件：{names}</translation>
    </message>
    <message>
        <source>Wants to install {names}</source>
        <translation>请求安装 {names}</translation>
    </message>
    <message>
        <source>Wants to install {n} packages: {names}</source>
        <translation>请求安装 {n} 个软件包：{names}</translation>
    </message>
    <message>
        <source>Wants to leave a command running</source>
        <translation>请求让一条命令持续运行</translation>
    </message>
    <message>
        <source>Wants to look up {n} things on the web</source>
        <translation>想在网上查找 {n} 项内容</translation>
    </message>
    <message>
        <source>Wants to read something</source>
        <translation>请求读取内容</translation>
    </message>
    <message>
        <source>Wants to remember something everywhere</source>
        <translation>请求保存一条适用于所有位置的记忆</translation>
    </message>
    <message>
        <source>Wants to remember something for this folder</source>
        <translation>请求为此文件夹保存一条记忆</translation>
    </message>
    <message>
        <source>Wants to run Python</source>
        <translation>请求运行 Python</translation>
    </message>
    <message>
        <source>Wants to run a shell command</source>
        <translation>请求运行 Shell 命令</translation>
    </message>
    <message>
        <source>Wants to run {n} script</source>
        <translation>想运行 {n} 个脚本</translation>
    </message>
    <message>
        <source>Wants to run {n} scripts</source>
        <translation>想运行 {n} 个脚本</translation>
    </message>
    <message>
        <source>Wants to search for pictures</source>
        <translation>请求搜索图片</translation>
    </message>
    <message>
        <source>Wants to search the web</source>
        <translation>请求搜索网页</translation>
    </message>
    <message>
        <source>Wants to use {tool}</source>
        <translation>请求使用 {tool}</translation>
    </message>
    <message>
        <source>Wants to use {tool} of the MCP server “{server}”</source>
        <translation>请求使用 MCP 服务器“{server}”的 {tool}</translation>
    </message>
    <message>
        <source>Warning: {text}</source>
        <translation>警告：{text}</translation>
    </message>
    <message>
        <source>Was {old}, becomes {new}.</source>
        <translation>原为{old}，将变为{new}。</translation>
    </message>
    <message>
        <source>Weakens the check of “{title}”, which was: {check}</source>
        <translation>将放宽“{title}”的检查，原为：{check}</translation>
    </message>
    <message>
        <source>Web</source>
        <translation>网络</translation>
    </message>
    <message>
        <source>Wednesdays</source>
        <translation>每周三</translation>
    </message>
    <message>
        <source>Weekdays {time}</source>
        <translation>工作日 {time}</translation>
    </message>
    <message>
        <source>Welcome to Sayso</source>
        <translation>欢迎使用 Sayso</translation>
    </message>
    <message>
        <source>Well caught: it also deleted notes.txt. Here it is again without that.</source>
        <translation>好眼力：它还会删除 notes.txt。这是去掉那一步之后的版本。</translation>
    </message>
    <message>
        <source>Went back.</source>
        <translation>已回退。</translation>
    </message>
    <message>
        <source>What closed tasks changed or deleted can then no longer be restored.</source>
        <translation>之后，已关闭的任务更改或删除的内容将无法恢复。</translation>
    </message>
    <message>
        <source>What happened</source>
        <translation>经过</translation>
    </message>
    <message>
        <source>What is due will now be run every {n} minutes.</source>
        <translation>今后每 {n} 分钟运行一次到期的任务。</translation>
    </message>
    <message>
        <source>What one sandboxed call may write</source>
        <translation>沙箱中单次调用的写入上限</translation>
    </message>
    <message>
        <source>What reaches a site cannot be undone.</source>
        <translation>一旦送达网站，就无法撤销。</translation>
    </message>
    <message>
        <source>What should be different?</source>
        <translation>需要怎样修改？</translation>
    </message>
    <message>
        <source>What should be done?</source>
        <translation>这一步要做什么？</translation>
    </message>
    <message>
        <source>What should happen instead? Leave it empty to carry on from there.</source>
        <translation>想改为怎么做？留空则从那里继续。</translation>
    </message>
    <message>
        <source>What the agent should give it</source>
        <translation>智能体应把什么工作交给它</translation>
    </message>
    <message>
        <source>What the check found</source>
        <translation>检查的结果</translation>
    </message>
    <message>
        <source>What the server wrote</source>
        <translation>服务器的输出</translation>
    </message>
    <message>
        <source>What the task makes appears here.</source>
        <translation>任务做出的成果会显示在这里。</translation>
    </message>
    <message>
        <source>What to do differently next time</source>
        <translation>下次应该怎么做</translation>
    </message>
    <message>
        <source>What to remember</source>
        <translation>要记住的内容</translation>
    </message>
    <message>
        <source>What was done</source>
        <translation>已做的操作</translation>
    </message>
    <message>
        <source>What would you like done?</source>
        <translation>你想做点什么？</translation>
    </message>
    <message>
        <source>When</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>When a file arrives</source>
        <translation>有文件到达时</translation>
    </message>
    <message>
        <source>When {pattern} arrives in {folder}</source>
        <translation>当 {folder} 中出现 {pattern} 时</translation>
    </message>
    <message>
        <source>Where OpenManus is</source>
        <translation>OpenManus 的位置</translation>
    </message>
    <message>
        <source>Where it applies</source>
        <translation>适用范围</translation>
    </message>
    <message>
        <source>Where it is protected</source>
        <translation>保护范围</translation>
    </message>
    <message>
        <source>Which changes</source>
        <translation>哪些改动</translation>
    </message>
    <message>
        <source>Why?</source>
        <translation>为什么？</translation>
    </message>
    <message>
        <source>Why? The model reads this (optional)</source>
        <translation>为什么拒绝？模型会看到（选填）</translation>
    </message>
    <message>
        <source>Will not work offline</source>
        <translation>离线时无法使用</translation>
    </message>
    <message>
        <source>With commas; optional</source>
        <translation>用逗号分隔；选填</translation>
    </message>
    <message>
        <source>With no broken images or script errors.</source>
        <translation>且没有失效图片或脚本错误。</translation>
    </message>
    <message>
        <source>With these values, the run would replace: {paths}</source>
        <translation>按这些值运行，将会覆盖：{paths}</translation>
    </message>
    <message>
        <source>Withdrawn</source>
        <translation>已撤回</translation>
    </message>
    <message>
        <source>Without a copy to run in, its check cannot see the draft.</source>
        <translation>没有可供运行的副本，它的检查看不到草稿。</translation>
    </message>
    <message>
        <source>Without a sandbox nothing can be rehearsed unasked. Choose another mode.</source>
        <translation>没有沙箱就不能不经询问地预演。请选择其他模式。</translation>
    </message>
    <message>
        <source>Without a working keyring, keys and secrets last only until Sayso closes.</source>
        <translation>没有可用的密钥环，密钥和机密信息只保留到 Sayso 关闭为止。</translation>
    </message>
    <message>
        <source>Without asking, it may:</source>
        <translation>无需询问，它可以：</translation>
    </message>
    <message>
        <source>Words to look for</source>
        <translation>要查找的词语</translation>
    </message>
    <message>
        <source>Worked out again from {paths}, with no model.</source>
        <translation>已根据 {paths} 重新计算，未使用模型。</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>工作中</translation>
    </message>
    <message>
        <source>Working…</source>
        <translation>正在处理…</translation>
    </message>
    <message>
        <source>Write</source>
        <translation>写入</translation>
    </message>
    <message>
        <source>Write a report, with sources, on: </source>
        <translation>写一份带来源的报告，主题是：</translation>
    </message>
    <message>
        <source>Write a summary</source>
        <translation>撰写摘要</translation>
    </message>
    <message>
        <source>Write a time such as 7:30 or 19:00.</source>
        <translation>请写出时间，例如 7:30 或 19:00。</translation>
    </message>
    <message>
        <source>Write what is to be remembered.</source>
        <translation>请写下要记住的内容。</translation>
    </message>
    <message>
        <source>Written after the crash, probably by you. Only --change {id} undoes this:</source>
        <translation>以下内容是崩溃后写入的，很可能出自你手。只有 --change {id} 才会撤销它：</translation>
    </message>
    <message>
        <source>Wrote too much</source>
        <translation>写入过多</translation>
    </message>
    <message>
        <source>YYYY-MM-DD, or today</source>
        <translation>YYYY-MM-DD，或“今天”</translation>
    </message>
    <message>
        <source>You added the step “{title}”</source>
        <translation>你添加了步骤“{title}”</translation>
    </message>
    <message>
        <source>You can add or change models later, in Settings.</source>
        <translation>以后可以在设置中添加或更换模型。</translation>
    </message>
    <message>
        <source>You can close this page and go back to Sayso.</source>
        <translation>可以关闭此页面，回到 Sayso 了。</translation>
    </message>
    <message>
        <source>You changed the check of “{title}”</source>
        <translation>你修改了“{title}”的检查</translation>
    </message>
    <message>
        <source>You changed the model to {model}</source>
        <translation>你将模型改为 {model}</translation>
    </message>
    <message>
        <source>You chose not to run its check.</source>
        <translation>你选择了不运行它的检查。</translation>
    </message>
    <message>
        <source>You discarded the draft</source>
        <translation>你丢弃了草稿</translation>
    </message>
    <message>
        <source>You have allowed this on another card.</source>
        <translation>你已在另一张卡片上允许了这件事。</translation>
    </message>
    <message>
        <source>You have another server by this name. Rename one of them to import it.</source>
        <translation>你已有另一个同名服务器。重命名其中一个后即可导入。</translation>
    </message>
    <message>
        <source>You left a call out, so what rests on it is still out of date.</source>
        <translation>你略过了一个调用，因此依赖它的结果仍然过时。</translation>
    </message>
    <message>
        <source>You rejected the script for “{title}”, so the playbook went no further.</source>
        <translation>你拒绝了“{title}”的脚本，因此工作流没有继续。</translation>
    </message>
    <message>
        <source>You removed the step “{title}”</source>
        <translation>你移除了步骤“{title}”</translation>
    </message>
    <message>
        <source>You renamed “{old_title}” to “{title}”</source>
        <translation>你将“{old_title}”重命名为“{title}”</translation>
    </message>
    <message>
        <source>You reordered the steps</source>
        <translation>你调整了步骤顺序</translation>
    </message>
    <message>
        <source>You switched to “{mode}”</source>
        <translation>你切换到了“{mode}”</translation>
    </message>
    <message>
        <source>You took over the browser and handed it back. What you typed was not recorded.</source>
        <translation>你接管了浏览器，随后已交还。你输入的内容未被记录。</translation>
    </message>
    <message>
        <source>You unticked it.</source>
        <translation>你取消了勾选。</translation>
    </message>
    <message>
        <source>You went back to an earlier moment.</source>
        <translation>你回退到了较早的时刻。</translation>
    </message>
    <message>
        <source>You went back to this call, to decide on it again.</source>
        <translation>你回退到了这个调用，以便重新决定。</translation>
    </message>
    <message>
        <source>Your documents</source>
        <translation>你的文档</translation>
    </message>
    <message>
        <source>Your folder is untouched until you apply.</source>
        <translation>在你应用之前，你的文件夹不会被改动。</translation>
    </message>
    <message>
        <source>Your message</source>
        <translation>你的消息</translation>
    </message>
    <message>
        <source>Your messages, and what the model reads of your files, are sent there.</source>
        <translation>你的消息，以及模型从你的文件中读取的内容，都会发送到该地址。</translation>
    </message>
    <message>
        <source>Zoom in</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>[Picture not shown: {name}]</source>
        <translation>[未显示的图片：{name}]</translation>
    </message>
    <message>
        <source>a default must be inside the folder that the playbook runs in</source>
        <translation>默认值必须位于运行工作流的文件夹之内</translation>
    </message>
    <message>
        <source>a file</source>
        <translation>一个文件</translation>
    </message>
    <message>
        <source>a link to {target}</source>
        <translation>一个指向 {target} 的链接</translation>
    </message>
    <message>
        <source>a named pipe</source>
        <translation>一个命名管道</translation>
    </message>
    <message>
        <source>a new one</source>
        <translation>新建一个</translation>
    </message>
    <message>
        <source>a parameter&apos;s name is made of a to z, digits and _, and starts with a letter</source>
        <translation>参数名只能由 a 到 z、数字和 _ 组成，且须以字母开头</translation>
    </message>
    <message>
        <source>a script reads {name}, but there is no such parameter</source>
        <translation>有脚本读取了 {name}，但没有这个参数</translation>
    </message>
    <message>
        <source>a socket</source>
        <translation>一个套接字</translation>
    </message>
    <message>
        <source>a step has exactly one of python, shell, model and page</source>
        <translation>每个步骤必须恰有 python、shell、model 和 page 中的一项</translation>
    </message>
    <message>
        <source>a value in it is too long or too deeply nested</source>
        <translation>其中某个值过长或嵌套过深</translation>
    </message>
    <message>
        <source>adds {folder}</source>
        <translation>新增 {folder}</translation>
    </message>
    <message>
        <source>adds {n}</source>
        <translation>新增 {n}</translation>
    </message>
    <message>
        <source>adds {n} commits to {branch}, up to “{subject}”</source>
        <translation>向 {branch} 添加 {n} 个提交，最新为“{subject}”</translation>
    </message>
    <message>
        <source>an empty file</source>
        <translation>一个空文件</translation>
    </message>
    <message>
        <source>an empty folder</source>
        <translation>一个空文件夹</translation>
    </message>
    <message>
        <source>and more</source>
        <translation>等等</translation>
    </message>
    <message>
        <source>and {n} more</source>
        <translation>还有 {n} 项</translation>
    </message>
    <message>
        <source>and {n} supporting file</source>
        <translation>及 {n} 个辅助文件</translation>
    </message>
    <message>
        <source>and {n} supporting files</source>
        <translation>及 {n} 个辅助文件</translation>
    </message>
    <message>
        <source>animations</source>
        <translation>动画</translation>
    </message>
    <message>
        <source>another skill is called “{name}” too</source>
        <translation>另有一个技能也叫“{name}”</translation>
    </message>
    <message>
        <source>at most {n} hosts can be named</source>
        <translation>最多只能列出 {n} 个主机</translation>
    </message>
    <message>
        <source>audit trail</source>
        <translation>审计记录</translation>
    </message>
    <message>
        <source>available</source>
        <translation>可用</translation>
    </message>
    <message>
        <source>blocked</source>
        <translation>受阻</translation>
    </message>
    <message>
        <source>bold, italic or coloured passages</source>
        <translation>加粗、斜体或彩色的文字</translation>
    </message>
    <message>
        <source>changes git&apos;s own records</source>
        <translation>更改 git 自身的记录</translation>
    </message>
    <message>
        <source>changes git&apos;s stash</source>
        <translation>更改 git 的贮藏</translation>
    </message>
    <message>
        <source>changes git&apos;s tags</source>
        <translation>更改 git 的标签</translation>
    </message>
    <message>
        <source>changes what is staged in git</source>
        <translation>更改 git 暂存区</translation>
    </message>
    <message>
        <source>changes {n}</source>
        <translation>修改 {n}</translation>
    </message>
    <message>
        <source>charts</source>
        <translation>图表</translation>
    </message>
    <message>
        <source>checks finished work</source>
        <translation>检查已完成的工作</translation>
    </message>
    <message>
        <source>column widths</source>
        <translation>列宽</translation>
    </message>
    <message>
        <source>comment threads</source>
        <translation>批注讨论</translation>
    </message>
    <message>
        <source>commits “{subject}” on {branch}</source>
        <translation>在 {branch} 上提交“{subject}”</translation>
    </message>
    <message>
        <source>completed</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>conditional formats</source>
        <translation>条件格式</translation>
    </message>
    <message>
        <source>contains “{text}”</source>
        <translation>包含“{text}”</translation>
    </message>
    <message>
        <source>custom properties</source>
        <translation>自定义属性</translation>
    </message>
    <message>
        <source>d MMM yyyy</source>
        <comment>a date, for QLocale</comment>
        <translation>yyyy 年 M 月 d 日</translation>
    </message>
    <message>
        <source>decisions</source>
        <translation>决定记录</translation>
    </message>
    <message>
        <source>deletes the branch {branch}</source>
        <translation>删除分支 {branch}</translation>
    </message>
    <message>
        <source>deletes {folder}</source>
        <translation>删除 {folder}</translation>
    </message>
    <message>
        <source>deletes {n}</source>
        <translation>删除 {n}</translation>
    </message>
    <message>
        <source>deletes {n} duplicate</source>
        <translation>删除 {n} 个重复文件</translation>
    </message>
    <message>
        <source>deletes {n} duplicates</source>
        <translation>删除 {n} 个重复文件</translation>
    </message>
    <message>
        <source>diagrams</source>
        <translation>图示</translation>
    </message>
    <message>
        <source>digital signatures</source>
        <translation>数字签名</translation>
    </message>
    <message>
        <source>done</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>done, but not verified</source>
        <translation>已完成，但未验证</translation>
    </message>
    <message>
        <source>e CODE</source>
        <translation>“e 代码”</translation>
    </message>
    <message>
        <source>e JSON</source>
        <translation>“e JSON”</translation>
    </message>
    <message>
        <source>embedded objects</source>
        <translation>嵌入对象</translation>
    </message>
    <message>
        <source>equations</source>
        <translation>公式</translation>
    </message>
    <message>
        <source>everywhere</source>
        <translation>在所有位置</translation>
    </message>
    <message>
        <source>exists</source>
        <translation>存在</translation>
    </message>
    <message>
        <source>exit status {status}</source>
        <translation>退出码 {status}</translation>
    </message>
    <message>
        <source>failed by its check</source>
        <translation>未通过检查</translation>
    </message>
    <message>
        <source>fields</source>
        <translation>域</translation>
    </message>
    <message>
        <source>filters</source>
        <translation>筛选</translation>
    </message>
    <message>
        <source>finds sources</source>
        <translation>查找资料来源</translation>
    </message>
    <message>
        <source>folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>footnotes</source>
        <translation>脚注</translation>
    </message>
    <message>
        <source>form controls</source>
        <translation>表单控件</translation>
    </message>
    <message>
        <source>from line {n}</source>
        <translation>第 {n} 行起</translation>
    </message>
    <message>
        <source>from row {n}</source>
        <translation>第 {n} 行起</translation>
    </message>
    <message>
        <source>frozen panes</source>
        <translation>冻结窗格</translation>
    </message>
    <message>
        <source>has at least {n} row</source>
        <translation>至少有 {n} 行</translation>
    </message>
    <message>
        <source>has at least {n} rows</source>
        <translation>至少有 {n} 行</translation>
    </message>
    <message>
        <source>has the column {names}</source>
        <translation>有 {names} 列</translation>
    </message>
    <message>
        <source>has the columns {names}</source>
        <translation>有 {names} 列</translation>
    </message>
    <message>
        <source>has {n} row</source>
        <translation>有 {n} 行</translation>
    </message>
    <message>
        <source>has {n} rows</source>
        <translation>有 {n} 行</translation>
    </message>
    <message>
        <source>has {rows}, and needs at least {n:,}.</source>
        <translation>有 {rows}，但至少需要 {n:,} 行。</translation>
    </message>
    <message>
        <source>has {rows}, not {n:,}.</source>
        <translation>有 {rows}，而不是 {n:,} 行。</translation>
    </message>
    <message>
        <source>headers and footers</source>
        <translation>页眉和页脚</translation>
    </message>
    <message>
        <source>in part</source>
        <translation>部分采用</translation>
    </message>
    <message>
        <source>in progress</source>
        <translation>进行中</translation>
    </message>
    <message>
        <source>in the sheet “{sheet}”</source>
        <translation>位于工作表“{sheet}”</translation>
    </message>
    <message>
        <source>in this folder</source>
        <translation>在此文件夹中</translation>
    </message>
    <message>
        <source>in this task</source>
        <translation>在此任务中</translation>
    </message>
    <message>
        <source>in {folder}</source>
        <translation>工作目录：{folder}</translation>
    </message>
    <message>
        <source>it did not answer</source>
        <translation>它没有响应</translation>
    </message>
    <message>
        <source>it does not answer</source>
        <translation>它没有响应</translation>
    </message>
    <message>
        <source>it does not begin with a block between two --- lines</source>
        <translation>开头没有夹在两行 --- 之间的区块</translation>
    </message>
    <message>
        <source>it has no description</source>
        <translation>它没有描述</translation>
    </message>
    <message>
        <source>it holds something that is not a character</source>
        <translation>它含有无效字符</translation>
    </message>
    <message>
        <source>it is empty</source>
        <translation>它是空的</translation>
    </message>
    <message>
        <source>it is larger than {size}</source>
        <translation>它的大小超过了 {size}</translation>
    </message>
    <message>
        <source>it is longer than {n:,} characters</source>
        <translation>它超过了 {n:,} 个字符</translation>
    </message>
    <message>
        <source>it is nested too deeply</source>
        <translation>嵌套过深</translation>
    </message>
    <message>
        <source>it is not a text file</source>
        <translation>它不是文本文件</translation>
    </message>
    <message>
        <source>it is not a text file of at most 100 kB</source>
        <translation>它不是 100 kB 以内的文本文件</translation>
    </message>
    <message>
        <source>it is not saved as UTF-8</source>
        <translation>它不是以 UTF-8 编码保存的</translation>
    </message>
    <message>
        <source>it leads out of {folder}</source>
        <translation>它指向 {folder} 之外</translation>
    </message>
    <message>
        <source>it may hold passwords or keys</source>
        <translation>它可能含有密码或密钥</translation>
    </message>
    <message>
        <source>it needs a “command” or a “url”</source>
        <translation>它需要“command”或“url”</translation>
    </message>
    <message>
        <source>it offers something other than the model</source>
        <translation>它提供的不是该模型</translation>
    </message>
    <message>
        <source>its first block has no “name: value” lines</source>
        <translation>开头的区块中没有“name: value”形式的行</translation>
    </message>
    <message>
        <source>its first block is not YAML</source>
        <translation>开头的区块不是 YAML</translation>
    </message>
    <message>
        <source>its first line is not “Folder:” and a full path</source>
        <translation>它的第一行不是“Folder:”加完整路径</translation>
    </message>
    <message>
        <source>its name is longer than {n} characters</source>
        <translation>它的名称超过了 {n} 个字符</translation>
    </message>
    <message>
        <source>its sign-in page is not a web address</source>
        <translation>它的登录页面不是网址</translation>
    </message>
    <message>
        <source>its type “{type}” is not stdio, http or sse</source>
        <translation>它的类型“{type}”不是 stdio、http 或 sse</translation>
    </message>
    <message>
        <source>its “url” must start with http:// or https://</source>
        <translation>它的“url”必须以 http:// 或 https:// 开头</translation>
    </message>
    <message>
        <source>lacks the column {names}.</source>
        <translation>缺少以下列：{names}。</translation>
    </message>
    <message>
        <source>lacks the columns {names}.</source>
        <translation>缺少以下列：{names}。</translation>
    </message>
    <message>
        <source>layout</source>
        <translation>版式</translation>
    </message>
    <message>
        <source>left out</source>
        <translation>不采用</translation>
    </message>
    <message>
        <source>left unfinished</source>
        <translation>中途未完成</translation>
    </message>
    <message>
        <source>line {line} is not valid JSON ({reason})</source>
        <translation>第 {line} 行不是有效的 JSON（{reason}）</translation>
    </message>
    <message>
        <source>line {n}: {cause}</source>
        <translation>第 {n} 行：{cause}</translation>
    </message>
    <message>
        <source>link</source>
        <translation>链接</translation>
    </message>
    <message>
        <source>links</source>
        <translation>链接</translation>
    </message>
    <message>
        <source>links to outside data</source>
        <translation>外部数据链接</translation>
    </message>
    <message>
        <source>macros</source>
        <translation>宏</translation>
    </message>
    <message>
        <source>makes a git repository</source>
        <translation>创建 git 仓库</translation>
    </message>
    <message>
        <source>makes the branch {branch}</source>
        <translation>创建分支 {branch}</translation>
    </message>
    <message>
        <source>merged cells</source>
        <translation>合并单元格</translation>
    </message>
    <message>
        <source>moves {n}</source>
        <translation>移动 {n}</translation>
    </message>
    <message>
        <source>must start with http:// or https://</source>
        <translation>必须以 http:// 或 https:// 开头</translation>
    </message>
    <message>
        <source>named ranges</source>
        <translation>命名区域</translation>
    </message>
    <message>
        <source>no header</source>
        <translation>无表头</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>none yet: open the window, or pass --base-url and --model</source>
        <translation>尚未设置：请打开窗口，或传入 --base-url 和 --model</translation>
    </message>
    <message>
        <source>none: keys last until Sayso closes, or use SAYSO_API_KEY</source>
        <translation>无：密钥只保留到 Sayso 关闭为止，也可使用 SAYSO_API_KEY</translation>
    </message>
    <message>
        <source>not a picture that Sayso can show</source>
        <translation>不是 Sayso 能显示的图片</translation>
    </message>
    <message>
        <source>not done</source>
        <translation>未完成</translation>
    </message>
    <message>
        <source>not found</source>
        <translation>未找到</translation>
    </message>
    <message>
        <source>not started</source>
        <translation>未开始</translation>
    </message>
    <message>
        <source>notes and comments</source>
        <translation>批注</translation>
    </message>
    <message>
        <source>on {date} at {time}</source>
        <translation>{date} {time}</translation>
    </message>
    <message>
        <source>only some of the words</source>
        <translation>仅匹配部分词语</translation>
    </message>
    <message>
        <source>opens with no broken images or errors</source>
        <translation>能打开，没有失效图片或错误</translation>
    </message>
    <message>
        <source>other settings</source>
        <translation>其他设置</translation>
    </message>
    <message>
        <source>page needs save_to, and save_to and javascript need page</source>
        <translation>page 需要 save_to，而 save_to 和 javascript 需要 page</translation>
    </message>
    <message>
        <source>page {n}</source>
        <translation>第 {n} 页</translation>
    </message>
    <message>
        <source>pictures</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>pipe</source>
        <translation>管道</translation>
    </message>
    <message>
        <source>pivot tables</source>
        <translation>数据透视表</translation>
    </message>
    <message>
        <source>printer settings</source>
        <translation>打印机设置</translation>
    </message>
    <message>
        <source>protection</source>
        <translation>保护</translation>
    </message>
    <message>
        <source>public search engines such as DuckDuckGo, Brave, Startpage, Yahoo and Wikipedia</source>
        <translation>DuckDuckGo、Brave、Startpage、Yahoo、Wikipedia 等公共搜索引擎</translation>
    </message>
    <message>
        <source>published {date}</source>
        <translation>发布于 {date}</translation>
    </message>
    <message>
        <source>r to rehearse, </source>
        <translation>输入 r 预演，</translation>
    </message>
    <message>
        <source>r to try it on a copy, </source>
        <translation>r 在副本上试运行，</translation>
    </message>
    <message>
        <source>read a file outside</source>
        <translation>读取外部文件</translation>
    </message>
    <message>
        <source>read {n} source</source>
        <translation>读了 {n} 个来源</translation>
    </message>
    <message>
        <source>read {n} sources</source>
        <translation>读了 {n} 个来源</translation>
    </message>
    <message>
        <source>read {time}</source>
        <translation>读取于 {time}</translation>
    </message>
    <message>
        <source>row heights</source>
        <translation>行高</translation>
    </message>
    <message>
        <source>rules for entering data</source>
        <translation>数据验证规则</translation>
    </message>
    <message>
        <source>runs {n} script</source>
        <translation>运行 {n} 个脚本</translation>
    </message>
    <message>
        <source>runs {n} scripts</source>
        <translation>运行 {n} 个脚本</translation>
    </message>
    <message>
        <source>shapes</source>
        <translation>形状</translation>
    </message>
    <message>
        <source>sheet “{name}”</source>
        <translation>工作表“{name}”</translation>
    </message>
    <message>
        <source>slicers</source>
        <translation>切片器</translation>
    </message>
    <message>
        <source>slides</source>
        <translation>幻灯片</translation>
    </message>
    <message>
        <source>socket</source>
        <translation>套接字</translation>
    </message>
    <message>
        <source>some formatting of charts</source>
        <translation>图表的部分格式</translation>
    </message>
    <message>
        <source>sparklines</source>
        <translation>迷你图</translation>
    </message>
    <message>
        <source>speaker&apos;s notes</source>
        <translation>演讲者备注</translation>
    </message>
    <message>
        <source>starting</source>
        <translation>正在开始</translation>
    </message>
    <message>
        <source>styles</source>
        <translation>样式</translation>
    </message>
    <message>
        <source>switches to {branch}</source>
        <translation>切换到 {branch}</translation>
    </message>
    <message>
        <source>tables</source>
        <translation>表格</translation>
    </message>
    <message>
        <source>tables and charts</source>
        <translation>表格和图表</translation>
    </message>
    <message>
        <source>takes {n} commits off {branch}, from “{subject}” back</source>
        <translation>从 {branch} 移除 {n} 个提交，自“{subject}”往前</translation>
    </message>
    <message>
        <source>takes “{subject}” off {branch}</source>
        <translation>从 {branch} 移除“{subject}”</translation>
    </message>
    <message>
        <source>text boxes</source>
        <translation>文本框</translation>
    </message>
    <message>
        <source>the answer ran into the length limit, so it must be shorter</source>
        <translation>回复达到了长度上限，必须写得更短</translation>
    </message>
    <message>
        <source>the connection closed early</source>
        <translation>连接提前关闭</translation>
    </message>
    <message>
        <source>the formatting of text</source>
        <translation>文字格式</translation>
    </message>
    <message>
        <source>the outlined element</source>
        <translation>框出的元素</translation>
    </message>
    <message>
        <source>the page</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>the places of charts and shapes</source>
        <translation>图表和形状的位置</translation>
    </message>
    <message>
        <source>the public Python Package Index</source>
        <translation>公共的 Python Package Index</translation>
    </message>
    <message>
        <source>the summary</source>
        <translation>总结</translation>
    </message>
    <message>
        <source>this system has none that Sayso can use</source>
        <translation>此系统没有 Sayso 可用的沙箱</translation>
    </message>
    <message>
        <source>today</source>
        <translation>今天</translation>
    </message>
    <message>
        <source>today at {time}</source>
        <translation>今天 {time}</translation>
    </message>
    <message>
        <source>tomorrow at {time}</source>
        <translation>明天 {time}</translation>
    </message>
    <message>
        <source>top_p, up to 1</source>
        <translation>top_p，最大为 1</translation>
    </message>
    <message>
        <source>tracked changes</source>
        <translation>修订</translation>
    </message>
    <message>
        <source>two steps are called “{title}”</source>
        <translation>有两个步骤都叫“{title}”</translation>
    </message>
    <message>
        <source>under “{name}”</source>
        <translation>“{name}”一节</translation>
    </message>
    <message>
        <source>up to {seconds} s</source>
        <translation>最长 {seconds} 秒</translation>
    </message>
    <message>
        <source>updates git&apos;s remote branches</source>
        <translation>更新 git 的远程分支</translation>
    </message>
    <message>
        <source>updates the time of {n} file</source>
        <translation>更新 {n} 个文件的修改时间</translation>
    </message>
    <message>
        <source>updates the times of {n} files</source>
        <translation>更新 {n} 个文件的修改时间</translation>
    </message>
    <message>
        <source>updates {folder}</source>
        <translation>更新 {folder}</translation>
    </message>
    <message>
        <source>use the network</source>
        <translation>使用网络</translation>
    </message>
    <message>
        <source>verified</source>
        <translation>已验证</translation>
    </message>
    <message>
        <source>version: it was made for a newer Sayso, so update Sayso to use it</source>
        <translation>version：它是为更新版本的 Sayso 制作的，请更新 Sayso 后再使用</translation>
    </message>
    <message>
        <source>write a file outside</source>
        <translation>写入外部文件</translation>
    </message>
    <message>
        <source>write a minute, an hour, a day, a month and a weekday, such as “0 7 * * 1-5”</source>
        <translation>请依次写出分、时、日、月和星期，例如“0 7 * * 1-5”</translation>
    </message>
    <message>
        <source>write a number such as 1234.5, with no comma or unit</source>
        <translation>请填写数字，如 1234.5，不要带逗号或单位</translation>
    </message>
    <message>
        <source>write a pattern inside the folder, without **, such as in/*.csv</source>
        <translation>请写出文件夹内不含 ** 的模式，例如 in/*.csv</translation>
    </message>
    <message>
        <source>write a real date with its year first, such as 2026-03-31</source>
        <translation>请填写真实存在的日期，年份在前，如 2026-03-31</translation>
    </message>
    <message>
        <source>writes and tests code</source>
        <translation>编写和测试代码</translation>
    </message>
    <message>
        <source>yesterday at {time}</source>
        <translation>昨天 {time}</translation>
    </message>
    <message>
        <source>{actions}, {n} not done</source>
        <translation>{actions}，{n} 项未完成</translation>
    </message>
    <message>
        <source>{boundary} · local only</source>
        <translation>{boundary} · 仅限本地</translation>
    </message>
    <message>
        <source>{cause} The changes are partly written. Resume the task to complete them.</source>
        <translation>{cause}更改只写入了一部分。继续任务即可写完。</translation>
    </message>
    <message>
        <source>{cell} (text)</source>
        <translation>{cell}（文本）</translation>
    </message>
    <message>
        <source>{check} (may be from before the task)</source>
        <translation>{check}（可以是任务开始前就有的）</translation>
    </message>
    <message>
        <source>{client} connected. Closing this window rejects whatever waits, and disconnects it.</source>
        <translation>{client} 已连接。关闭此窗口会拒绝所有待处理的请求，并断开连接。</translation>
    </message>
    <message>
        <source>{client} makes the calls, over MCP</source>
        <translation>调用由 {client} 通过 MCP 发起</translation>
    </message>
    <message>
        <source>{client} no longer waits for this call, so its card was withdrawn.</source>
        <translation>{client} 已不再等待这次调用，因此卡片已撤回。</translation>
    </message>
    <message>
        <source>{cost}, for the requests whose price is known</source>
        <translation>{cost}，仅含价格已知的请求</translation>
    </message>
    <message>
        <source>{counts}. Open this row to see each file.</source>
        <translation>{counts}。展开此行可查看各个文件。</translation>
    </message>
    <message>
        <source>{done} OF {all}</source>
        <translation>{done}/{all}</translation>
    </message>
    <message>
        <source>{done} of {all} done</source>
        <translation>{all} 项中完成 {done} 项</translation>
    </message>
    <message>
        <source>{file} cannot be read. {why}</source>
        <translation>无法读取 {file}。{why}</translation>
    </message>
    <message>
        <source>{file} could not be checked for what it loses. {reason}</source>
        <translation>无法检查 {file} 会丢失什么。{reason}</translation>
    </message>
    <message>
        <source>{file} could not be checked. {why}</source>
        <translation>无法检查 {file}。{why}</translation>
    </message>
    <message>
        <source>{file} does not contain “{text}”.</source>
        <translation>{file} 不包含“{text}”。</translation>
    </message>
    <message>
        <source>{file} does not exist.</source>
        <translation>{file} 不存在。</translation>
    </message>
    <message>
        <source>{file} does not open properly.</source>
        <translation>{file} 无法正常打开。</translation>
    </message>
    <message>
        <source>{file} gains the error {code} in {cell}.</source>
        <translation>{file} 的 {cell} 出现新的错误 {code}。</translation>
    </message>
    <message>
        <source>{file} gains the error {code} in {n} cells, such as {cell}.</source>
        <translation>{file} 有 {n} 个单元格出现新的错误 {code}，例如 {cell}。</translation>
    </message>
    <message>
        <source>{file} has a number that becomes text, which sums leave out: {old} in “{column}”.</source>
        <translation>{file} 中有一个数字变成了文本，求和时会被漏掉：“{column}”列的 {old}。</translation>
    </message>
    <message>
        <source>{file} has {n} formula replaced by a fixed value.</source>
        <translation>{file} 中有 {n} 个公式将被替换为固定值。</translation>
    </message>
    <message>
        <source>{file} has {n} formulas replaced by fixed values.</source>
        <translation>{file} 中有 {n} 个公式将被替换为固定值。</translation>
    </message>
    <message>
        <source>{file} has {n} numbers that become text, which sums leave out, such as {old} in “{column}”.</source>
        <translation>{file} 中有 {n} 个数字变成了文本，求和时会被漏掉，例如“{column}”列的 {old}。</translation>
    </message>
    <message>
        <source>{file} is empty.</source>
        <translation>{file} 是空的。</translation>
    </message>
    <message>
        <source>{file} is not a file.</source>
        <translation>{file} 不是文件。</translation>
    </message>
    <message>
        <source>{file} is outside the workspace.</source>
        <translation>{file} 位于工作区之外。</translation>
    </message>
    <message>
        <source>{file} loses digits of a long number in “{column}”: {old} becomes {new}.</source>
        <translation>{file} 的“{column}”列中有一个长数字将丢失数位：{old} 变为 {new}。</translation>
    </message>
    <message>
        <source>{file} loses digits of {n} long numbers. In “{column}”, {old} becomes {new}.</source>
        <translation>{file} 有 {n} 个长数字将丢失数位。在“{column}”列中，{old} 变为 {new}。</translation>
    </message>
    <message>
        <source>{file} loses formatting in {n} cell.</source>
        <translation>{file} 有 {n} 个单元格丢失格式。</translation>
    </message>
    <message>
        <source>{file} loses formatting in {n} cells.</source>
        <translation>{file} 有 {n} 个单元格丢失格式。</translation>
    </message>
    <message>
        <source>{file} loses its byte-order mark, so Excel may garble Chinese and accented text.</source>
        <translation>{file} 将丢失字节顺序标记（BOM），中文和带重音的文字在 Excel 中可能变成乱码。</translation>
    </message>
    <message>
        <source>{file} loses leading zeros in {n} cells. In “{column}”, {old} becomes {new}.</source>
        <translation>{file} 有 {n} 个单元格将丢失前导零。在“{column}”列中，{old} 变为 {new}。</translation>
    </message>
    <message>
        <source>{file} loses leading zeros in “{column}”: {old} becomes {new}.</source>
        <translation>{file} 的“{column}”列将丢失前导零：{old} 变为 {new}。</translation>
    </message>
    <message>
        <source>{file} loses the sheet {names}.</source>
        <translation>{file} 将丢失工作表{names}。</translation>
    </message>
    <message>
        <source>{file} loses the stored result of {n} formula, until Excel saves it again.</source>
        <translation>{file} 会丢失 {n} 个公式已保存的结果，直到 Excel 再次保存它。</translation>
    </message>
    <message>
        <source>{file} loses the stored results of {n} formulas, until Excel saves it again.</source>
        <translation>{file} 会丢失 {n} 个公式已保存的结果，直到 Excel 再次保存它。</translation>
    </message>
    <message>
        <source>{file} loses {n} formula.</source>
        <translation>{file} 将丢失 {n} 个公式。</translation>
    </message>
    <message>
        <source>{file} loses {n} formulas.</source>
        <translation>{file} 将丢失 {n} 个公式。</translation>
    </message>
    <message>
        <source>{file} loses {n} sheets: {names}.</source>
        <translation>{file} 将丢失 {n} 个工作表：{names}。</translation>
    </message>
    <message>
        <source>{file} loses {things}.</source>
        <translation>{file} 会丢失{things}。</translation>
    </message>
    <message>
        <source>{file} may hold passwords or keys, so a check does not read it.</source>
        <translation>{file} 可能含有密码或密钥，因此检查不会读取它。</translation>
    </message>
    <message>
        <source>{file} shows rows, columns or sheets that were hidden.</source>
        <translation>{file} 会显示原本隐藏的行、列或工作表。</translation>
    </message>
    <message>
        <source>{file} {demands}</source>
        <translation>{file} {demands}</translation>
    </message>
    <message>
        <source>{first} and {n} more</source>
        <translation>{first} 及另外 {n} 个</translation>
    </message>
    <message>
        <source>{first} to {last} (UTC{zone})</source>
        <translation>{first} 至 {last}（UTC{zone}）</translation>
    </message>
    <message>
        <source>{helper} is at work, on {model}</source>
        <translation>{helper} 正在工作，使用 {model}</translation>
    </message>
    <message>
        <source>{helper}: {headline}</source>
        <translation>{helper}：{headline}</translation>
    </message>
    <message>
        <source>{input_tokens:,} in, of which {cached_tokens:,} cached; {output_tokens:,} out</source>
        <translation>输入 {input_tokens:,}（其中缓存 {cached_tokens:,}）；输出 {output_tokens:,}</translation>
    </message>
    <message>
        <source>{inputs} changed after Sayso made {results}</source>
        <translation>生成 {results} 之后，{inputs} 发生了变更</translation>
    </message>
    <message>
        <source>{inputs} changed after Sayso made {results}, probably from it</source>
        <translation>生成 {results} 之后，{inputs} 发生了变更（可能是它的输入）</translation>
    </message>
    <message>
        <source>{model} at {url} becomes the default model.</source>
        <translation>{url} 上的 {model} 将成为默认模型。</translation>
    </message>
    <message>
        <source>{model} at {url} becomes the profile “{free}”, since “{name}” is in use.</source>
        <translation>由于“{name}”已被占用，{url} 上的 {model} 将成为模型配置“{free}”。</translation>
    </message>
    <message>
        <source>{model} at {url} becomes the profile “{free}”.</source>
        <translation>{url} 上的 {model} 将成为模型配置“{free}”。</translation>
    </message>
    <message>
        <source>{model} at {url} is already set up.</source>
        <translation>{url} 上的 {model} 已经设置过了。</translation>
    </message>
    <message>
        <source>{n:,} more files were skipped. Settings names them, under Memory.</source>
        <translation>另有 {n:,} 个文件被跳过，详见“设置 &gt; 记忆”。</translation>
    </message>
    <message>
        <source>{n:,} older ones are in the file.</source>
        <translation>文件中还有 {n:,} 条较早的记忆。</translation>
    </message>
    <message>
        <source>{n:,} skipped</source>
        <translation>已跳过 {n:,} 个</translation>
    </message>
    <message>
        <source>{name} (no sandbox)</source>
        <translation>{name}（无沙箱）</translation>
    </message>
    <message>
        <source>{name} (one file)</source>
        <translation>{name}（单文件）</translation>
    </message>
    <message>
        <source>{name} (recommended)</source>
        <translation>{name}（推荐）</translation>
    </message>
    <message>
        <source>{name} (sandboxed)</source>
        <translation>{name}（沙箱）</translation>
    </message>
    <message>
        <source>{name} ({n} of {total} changed sheets)</source>
        <translation>{name}（第 {n} 个，共 {total} 个工作表有更改）</translation>
    </message>
    <message>
        <source>{name} answered with a web page or something else that is not search results. It may be a login or a check for robots. Check the address in Settings, Web.</source>
        <translation>{name} 返回的是网页或其他内容，而不是搜索结果，可能是登录页或人机验证。请在“设置 &gt; 网络”中检查地址。</translation>
    </message>
    <message>
        <source>{name} answered with error {status}. Try later, or check the address in Settings, Web.</source>
        <translation>{name} 返回了错误 {status}。请稍后再试，或在“设置 &gt; 网络”中检查地址。</translation>
    </message>
    <message>
        <source>{name} at {address}</source>
        <translation>{name}（{address}）</translation>
    </message>
    <message>
        <source>{name} cannot be reached. Check the network and proxy, and the engine in Settings, Web.</source>
        <translation>无法连接 {name}。请检查网络和代理，以及“设置 &gt; 网络”中的搜索引擎。</translation>
    </message>
    <message>
        <source>{name} did not accept the key. Enter a valid one in Settings, Web.</source>
        <translation>{name} 不接受此密钥。请在“设置 &gt; 网络”中输入有效的密钥。</translation>
    </message>
    <message>
        <source>{name} did not answer in time. Try again, or choose another engine in Settings, Web.</source>
        <translation>{name} 未及时响应。请重试，或在“设置 &gt; 网络”中另选搜索引擎。</translation>
    </message>
    <message>
        <source>{name} exists already. Choose another name.</source>
        <translation>{name} 已存在。请换一个名称。</translation>
    </message>
    <message>
        <source>{name} gave no results. Either nothing matches, or its engines blocked the search. Try other words, try later, or choose another engine in Settings, Web.</source>
        <translation>{name} 没有返回结果。可能没有匹配的内容，也可能搜索被拦截。请换用其他关键词、稍后再试，或在“设置 &gt; 网络”中另选搜索引擎。</translation>
    </message>
    <message>
        <source>{name} is damaged, or is not a language model. Download it again, or choose another.</source>
        <translation>{name} 已损坏，或不是语言模型。请重新下载，或另选一个。</translation>
    </message>
    <message>
        <source>{name} is incomplete or damaged. Download it again.</source>
        <translation>{name} 不完整或已损坏。请重新下载。</translation>
    </message>
    <message>
        <source>{name} is limiting how often you search. Wait a minute before the next search.</source>
        <translation>{name} 正在限制搜索频率。请等一分钟再搜索。</translation>
    </message>
    <message>
        <source>{name} is not a GGUF file. Choose a model whose name ends in .gguf.</source>
        <translation>{name} 不是 GGUF 文件。请选择文件名以 .gguf 结尾的模型。</translation>
    </message>
    <message>
        <source>{name} is not a chat template. Choose a Jinja file in UTF-8, of at most {size}.</source>
        <translation>{name} 不是对话模板。请选择 UTF-8 编码、不超过 {size} 的 Jinja 文件。</translation>
    </message>
    <message>
        <source>{name} is too long to give the model whole. It gets the beginning, and can read on.</source>
        <translation>{name} 太长，无法完整交给模型。模型会先得到开头部分，并可自行往下读。</translation>
    </message>
    <message>
        <source>{name} needs a key. Enter it in Settings, Web.</source>
        <translation>{name} 需要密钥。请在“设置 &gt; 网络”中输入。</translation>
    </message>
    <message>
        <source>{name} needs a value. {description}</source>
        <translation>{name} 需要填写。{description}</translation>
    </message>
    <message>
        <source>{name} refuses to answer in JSON. Add “json” to search.formats in its settings.yml and restart it, or choose another server in Settings, Web.</source>
        <translation>{name} 拒绝以 JSON 格式响应。请在它的 settings.yml 中把“json”加入 search.formats 并重启，或在“设置 &gt; 网络”中另选服务器。</translation>
    </message>
    <message>
        <source>{name} sent the search elsewhere. If the server has moved, change it in Settings, Web.</source>
        <translation>{name} 把搜索重定向到了别处。如果服务器已迁移，请在“设置 &gt; 网络”中修改。</translation>
    </message>
    <message>
        <source>{name} wants a login. In Settings, Web, give its address as https://NAME:PASSWORD@SERVER.</source>
        <translation>{name} 需要登录。请在“设置 &gt; 网络”中把地址写成 https://NAME:PASSWORD@SERVER 的形式。</translation>
    </message>
    <message>
        <source>{name}: there is no file {path}. Choose another, or the folder that it is in.</source>
        <translation>{name}：文件 {path} 不存在。请另选一个，或选择它所在的文件夹。</translation>
    </message>
    <message>
        <source>{name}: there is no folder {path}. Choose another, or the folder that it is in.</source>
        <translation>{name}：文件夹 {path} 不存在。请另选一个，或选择它所在的文件夹。</translation>
    </message>
    <message>
        <source>{n}</source>
        <comment>so many of the files or items just named</comment>
        <translation>{n} 个</translation>
    </message>
    <message>
        <source>{n} MCP tool is left out, as the model has no room for it.</source>
        <translation>模型容纳不下，有 {n} 个 MCP 工具未提供给它。</translation>
    </message>
    <message>
        <source>{n} MCP tools are left out, as the model has no room for them.</source>
        <translation>模型容纳不下，有 {n} 个 MCP 工具未提供给它。</translation>
    </message>
    <message>
        <source>{n} Python script</source>
        <translation>{n} 个 Python 脚本</translation>
    </message>
    <message>
        <source>{n} Python scripts</source>
        <translation>{n} 个 Python 脚本</translation>
    </message>
    <message>
        <source>{n} action</source>
        <translation>{n} 项操作</translation>
    </message>
    <message>
        <source>{n} actions</source>
        <translation>{n} 项操作</translation>
    </message>
    <message>
        <source>{n} byte</source>
        <translation>{n} 字节</translation>
    </message>
    <message>
        <source>{n} bytes</source>
        <translation>{n} 字节</translation>
    </message>
    <message>
        <source>{n} cell changed</source>
        <translation>修改 {n} 个单元格</translation>
    </message>
    <message>
        <source>{n} cell formatted differently</source>
        <translation>{n} 个单元格格式改变</translation>
    </message>
    <message>
        <source>{n} cells changed</source>
        <translation>修改 {n} 个单元格</translation>
    </message>
    <message>
        <source>{n} cells formatted differently</source>
        <translation>{n} 个单元格格式改变</translation>
    </message>
    <message>
        <source>{n} changed</source>
        <translation>修改 {n} 个</translation>
    </message>
    <message>
        <source>{n} chart is not shown</source>
        <translation>有 {n} 个图表未显示</translation>
    </message>
    <message>
        <source>{n} charts are not shown</source>
        <translation>有 {n} 个图表未显示</translation>
    </message>
    <message>
        <source>{n} claim lacks its source</source>
        <translation>{n} 处缺少来源</translation>
    </message>
    <message>
        <source>{n} claims lack their source</source>
        <translation>{n} 处缺少来源</translation>
    </message>
    <message>
        <source>{n} column</source>
        <translation>{n} 列</translation>
    </message>
    <message>
        <source>{n} column added</source>
        <translation>新增 {n} 列</translation>
    </message>
    <message>
        <source>{n} column moved</source>
        <translation>移动 {n} 列</translation>
    </message>
    <message>
        <source>{n} column removed</source>
        <translation>删除 {n} 列</translation>
    </message>
    <message>
        <source>{n} column renamed</source>
        <translation>重命名 {n} 列</translation>
    </message>
    <message>
        <source>{n} columns</source>
        <translation>{n} 列</translation>
    </message>
    <message>
        <source>{n} columns added</source>
        <translation>新增 {n} 列</translation>
    </message>
    <message>
        <source>{n} columns moved</source>
        <translation>移动 {n} 列</translation>
    </message>
    <message>
        <source>{n} columns removed</source>
        <translation>删除 {n} 列</translation>
    </message>
    <message>
        <source>{n} columns renamed</source>
        <translation>重命名 {n} 列</translation>
    </message>
    <message>
        <source>{n} computed</source>
        <translation>{n} 处由代码算出</translation>
    </message>
    <message>
        <source>{n} deleted</source>
        <translation>删除 {n} 个</translation>
    </message>
    <message>
        <source>{n} direct write</source>
        <translation>{n} 次直接写入</translation>
    </message>
    <message>
        <source>{n} direct writes</source>
        <translation>{n} 次直接写入</translation>
    </message>
    <message>
        <source>{n} document</source>
        <translation>{n} 个文档</translation>
    </message>
    <message>
        <source>{n} documents</source>
        <translation>{n} 个文档</translation>
    </message>
    <message>
        <source>{n} done but unchecked</source>
        <translation>{n} 个已完成但未检查</translation>
    </message>
    <message>
        <source>{n} failed</source>
        <translation>{n} 个失败</translation>
    </message>
    <message>
        <source>{n} figure is out of date</source>
        <translation>{n} 个数字已过时</translation>
    </message>
    <message>
        <source>{n} figures are out of date</source>
        <translation>{n} 个数字已过时</translation>
    </message>
    <message>
        <source>{n} file</source>
        <translation>{n} 个文件</translation>
    </message>
    <message>
        <source>{n} files</source>
        <translation>{n} 个文件</translation>
    </message>
    <message>
        <source>{n} found in sources</source>
        <translation>{n} 处在来源中找到</translation>
    </message>
    <message>
        <source>{n} helpers are at work…</source>
        <translation>{n} 个助手正在工作…</translation>
    </message>
    <message>
        <source>{n} helpers have work</source>
        <translation>{n} 个助手有任务</translation>
    </message>
    <message>
        <source>{n} item</source>
        <translation>{n} 个项目</translation>
    </message>
    <message>
        <source>{n} items</source>
        <translation>{n} 个项目</translation>
    </message>
    <message>
        <source>{n} line</source>
        <translation>{n} 行</translation>
    </message>
    <message>
        <source>{n} lines</source>
        <translation>{n} 行</translation>
    </message>
    <message>
        <source>{n} link never seen</source>
        <translation>{n} 个链接来源不明</translation>
    </message>
    <message>
        <source>{n} links never seen</source>
        <translation>{n} 个链接来源不明</translation>
    </message>
    <message>
        <source>{n} moved</source>
        <translation>移动 {n} 个</translation>
    </message>
    <message>
        <source>{n} new</source>
        <translation>新增 {n} 个</translation>
    </message>
    <message>
        <source>{n} new sites</source>
        <translation>{n} 个新网站</translation>
    </message>
    <message>
        <source>{n} not found</source>
        <translation>{n} 处未找到</translation>
    </message>
    <message>
        <source>{n} only in another source</source>
        <translation>{n} 处只在别的来源中找到</translation>
    </message>
    <message>
        <source>{n} page</source>
        <translation>{n} 页</translation>
    </message>
    <message>
        <source>{n} pages</source>
        <translation>{n} 页</translation>
    </message>
    <message>
        <source>{n} passage</source>
        <translation>{n} 个片段</translation>
    </message>
    <message>
        <source>{n} passages</source>
        <translation>{n} 个片段</translation>
    </message>
    <message>
        <source>{n} picture</source>
        <translation>{n} 张图片</translation>
    </message>
    <message>
        <source>{n} pictures</source>
        <translation>{n} 张图片</translation>
    </message>
    <message>
        <source>{n} problem</source>
        <translation>{n} 个问题</translation>
    </message>
    <message>
        <source>{n} problems</source>
        <translation>{n} 个问题</translation>
    </message>
    <message>
        <source>{n} result</source>
        <translation>{n} 条结果</translation>
    </message>
    <message>
        <source>{n} result follows</source>
        <translation>{n} 个结果随之更新</translation>
    </message>
    <message>
        <source>{n} results</source>
        <translation>{n} 条结果</translation>
    </message>
    <message>
        <source>{n} results follow</source>
        <translation>{n} 个结果随之更新</translation>
    </message>
    <message>
        <source>{n} row</source>
        <translation>{n} 行</translation>
    </message>
    <message>
        <source>{n} row added</source>
        <translation>新增 {n} 行</translation>
    </message>
    <message>
        <source>{n} row moved</source>
        <translation>移动 {n} 行</translation>
    </message>
    <message>
        <source>{n} row removed</source>
        <translation>删除 {n} 行</translation>
    </message>
    <message>
        <source>{n} rows</source>
        <translation>{n} 行</translation>
    </message>
    <message>
        <source>{n} rows added</source>
        <translation>新增 {n} 行</translation>
    </message>
    <message>
        <source>{n} rows moved</source>
        <translation>移动 {n} 行</translation>
    </message>
    <message>
        <source>{n} rows removed</source>
        <translation>删除 {n} 行</translation>
    </message>
    <message>
        <source>{n} sheet</source>
        <translation>{n} 个工作表</translation>
    </message>
    <message>
        <source>{n} sheets</source>
        <translation>{n} 个工作表</translation>
    </message>
    <message>
        <source>{n} shell command</source>
        <translation>{n} 条 Shell 命令</translation>
    </message>
    <message>
        <source>{n} shell commands</source>
        <translation>{n} 条 Shell 命令</translation>
    </message>
    <message>
        <source>{n} step</source>
        <translation>{n} 个步骤</translation>
    </message>
    <message>
        <source>{n} steps</source>
        <translation>{n} 个步骤</translation>
    </message>
    <message>
        <source>{n} token</source>
        <translation>{n} token</translation>
    </message>
    <message>
        <source>{n} tokens</source>
        <translation>{n} token</translation>
    </message>
    <message>
        <source>{n} tool</source>
        <translation>{n} 个工具</translation>
    </message>
    <message>
        <source>{n} tools</source>
        <translation>{n} 个工具</translation>
    </message>
    <message>
        <source>{n} unfinished</source>
        <translation>{n} 个未完成</translation>
    </message>
    <message>
        <source>{n} verified</source>
        <translation>{n} 个已验证</translation>
    </message>
    <message>
        <source>{n} waiting</source>
        <translation>{n} 个待处理</translation>
    </message>
    <message>
        <source>{offered:,} of {listed:,} tools</source>
        <translation>{offered:,}/{listed:,} 个工具</translation>
    </message>
    <message>
        <source>{path} ({size}) would be sent to the site.</source>
        <translation>{path}（{size}）将发送到该网站。</translation>
    </message>
    <message>
        <source>{path} cannot be read, so it is left alone. Check its permissions.</source>
        <translation>无法读取 {path}，因此未作改动。请检查它的权限。</translation>
    </message>
    <message>
        <source>{path} cannot be read.</source>
        <translation>无法读取 {path}。</translation>
    </message>
    <message>
        <source>{path} cannot be read. Check that it exists, and its permissions.</source>
        <translation>无法读取 {path}。请确认它存在，并检查它的权限。</translation>
    </message>
    <message>
        <source>{path} cannot be used: it overlaps Sayso&apos;s own settings and data. Choose another folder.</source>
        <translation>不能使用 {path}：它与 Sayso 自身的设置和数据有重叠。请另选一个文件夹。</translation>
    </message>
    <message>
        <source>{path} cannot be used: it would put your whole home folder or disk, with its keys and passwords, within the agent&apos;s reach. Choose a folder inside it.</source>
        <translation>不能使用 {path}：这会让智能体能够访问你的整个主文件夹或磁盘，包括其中的密钥和密码。请选择其中的某个文件夹。</translation>
    </message>
    <message>
        <source>{path} changed meanwhile, so nothing was written. This is the call again, on the file as it is now.</source>
        <translation>{path} 在此期间有变动，因此未写入任何内容。这是基于文件当前内容重新发起的同一调用。</translation>
    </message>
    <message>
        <source>{path} decides what git or an agent does later. Read this change with care.</source>
        <translation>{path} 决定着 git 或智能体以后的行为。请仔细阅读这项更改。</translation>
    </message>
    <message>
        <source>{path} exists already. Remove it, or choose another name.</source>
        <translation>{path} 已存在。请将其删除，或换一个名称。</translation>
    </message>
    <message>
        <source>{path} has changed in the meantime, so it is left alone.</source>
        <translation>{path} 在此期间有变动，因此未作改动。</translation>
    </message>
    <message>
        <source>{path} holds local-only data. Only a task in a local-only folder can read it.</source>
        <translation>{path} 含有仅限本地的数据。只有在仅限本地的文件夹中运行的任务才能读取它。</translation>
    </message>
    <message>
        <source>{path} holds the path of the copy that the code ran in, so it may not work in your folder.</source>
        <translation>{path} 中含有代码运行所在副本的路径，因此它在你的文件夹中可能无法使用。</translation>
    </message>
    <message>
        <source>{path} is a socket. Undo cannot bring it back; only the program that made it can.</source>
        <translation>{path} 是套接字。撤销无法恢复它，只有创建它的程序才能。</translation>
    </message>
    <message>
        <source>{path} is full. Delete some memories first.</source>
        <translation>{path} 已满。请先删除一些记忆。</translation>
    </message>
    <message>
        <source>{path} is hard-linked. Its other names will keep the old contents.</source>
        <translation>{path} 有硬链接。它的其他名称仍将保留旧内容。</translation>
    </message>
    <message>
        <source>{path} is left alone, because git would lack objects that its history needs.</source>
        <translation>{path} 保持不变，否则 git 会缺少其历史所需的对象。</translation>
    </message>
    <message>
        <source>{path} is left alone, because it belongs with the change to {other}.</source>
        <translation>{path} 保持不变，因为它与 {other} 的更改不可分开。</translation>
    </message>
    <message>
        <source>{path} is left alone, because it may hold the last copy of {other}.</source>
        <translation>{path} 保持不变，因为它可能是 {other} 的最后一份副本。</translation>
    </message>
    <message>
        <source>{path} is left alone, because its folder has been replaced by another.</source>
        <translation>{path} 保持不变，因为它所在的文件夹已被另一个同名文件夹取代。</translation>
    </message>
    <message>
        <source>{path} is left alone, because there is no room to keep a copy of it.</source>
        <translation>{path} 保持不变，因为没有空间保存它的副本。</translation>
    </message>
    <message>
        <source>{path} is open in another program. Close it there, then retry.</source>
        <translation>{path} 已在另一个程序中打开。请在那里关闭后重试。</translation>
    </message>
    <message>
        <source>{path} is outside the workspace. Its contents would be sent to the model.</source>
        <translation>{path} 位于工作区之外。它的内容将被发送给模型。</translation>
    </message>
    <message>
        <source>{path} is protected, so it is left alone.</source>
        <translation>{path} 受保护，因此未作改动。</translation>
    </message>
    <message>
        <source>{path} may hold passwords or keys.</source>
        <translation>{path} 可能含有密码或密钥。</translation>
    </message>
    <message>
        <source>{path} may hold passwords or keys. Its contents would be sent to the model.</source>
        <translation>{path} 可能含有密码或密钥。它的内容将被发送给模型。</translation>
    </message>
    <message>
        <source>{path} may hold passwords or keys. This edit changes nothing, but tests what it holds.</source>
        <translation>{path} 可能含有密码或密钥。这次编辑不会更改任何内容，但会试探其中的内容。</translation>
    </message>
    <message>
        <source>{path} was not added. {cause}</source>
        <translation>未添加 {path}。{cause}</translation>
    </message>
    <message>
        <source>{path} was saved while Sayso wrote to it. The other version is kept as {other}.</source>
        <translation>Sayso 写入 {path} 时，它恰好被保存。另一个版本已保留为 {other}。</translation>
    </message>
    <message>
        <source>{path} was skipped: {cause}.</source>
        <translation>已跳过 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} was written by a newer Sayso. Update this one.</source>
        <translation>{path} 是由更新版本的 Sayso 写入的。请更新 Sayso。</translation>
    </message>
    <message>
        <source>{path}, only hunk {numbers}</source>
        <translation>{path}，仅第 {numbers} 个更改块</translation>
    </message>
    <message>
        <source>{path}: {cause}</source>
        <translation>{path}：{cause}</translation>
    </message>
    <message>
        <source>{percent}% cached</source>
        <translation>已缓存 {percent}%</translation>
    </message>
    <message>
        <source>{place}: {figures}</source>
        <translation>{place}：{figures}</translation>
    </message>
    <message>
        <source>{program} could not be run.</source>
        <translation>无法运行 {program}。</translation>
    </message>
    <message>
        <source>{reason} Trying again in {seconds:g} s (retry {attempt}).</source>
        <translation>{reason}将在 {seconds:g} 秒后重试（第 {attempt} 次）。</translation>
    </message>
    <message>
        <source>{reason} Trying again in {seconds:g} s.</source>
        <translation>{reason}{seconds:g} 秒后重试。</translation>
    </message>
    <message>
        <source>{site} is on this computer or a private network. Any page in this task could then reach it.</source>
        <translation>{site} 位于本机或私有网络。批准后，此任务中的任何页面都能访问它。</translation>
    </message>
    <message>
        <source>{size}, described by {model}</source>
        <translation>{size}，由 {model} 描述</translation>
    </message>
    <message>
        <source>{size}, too large to show</source>
        <translation>{size}，过大，无法显示</translation>
    </message>
    <message>
        <source>{source} cannot be used: {cause}. Correct it, then try again.</source>
        <translation>无法使用 {source}：{cause}。请更正后重试。</translation>
    </message>
    <message>
        <source>{status}: {text}, in {place}</source>
        <translation>{status}：{text}，位于{place}</translation>
    </message>
    <message>
        <source>{steps}, no model needed</source>
        <translation>{steps}，无需模型</translation>
    </message>
    <message>
        <source>{steps}, {n} by the model</source>
        <translation>{steps}，其中 {n} 个由模型完成</translation>
    </message>
    <message>
        <source>{summary}. Git&apos;s records are taken whole or not at all.</source>
        <translation>{summary}。Git 的记录只能整体接受或整体放弃。</translation>
    </message>
    <message>
        <source>{summary}. This is a folder of packages or built files, or one that git ignores.</source>
        <translation>{summary}。这是存放软件包或构建产物的文件夹，或被 git 忽略的文件夹。</translation>
    </message>
    <message>
        <source>{table} {fault}</source>
        <translation>{table} {fault}</translation>
    </message>
    <message>
        <source>{text} is not a host. Write it as example.com, *.example.com or example.com:8080</source>
        <translation>{text} 不是主机名。请写成 example.com、*.example.com 或 example.com:8080</translation>
    </message>
    <message>
        <source>{things} ({n:,} of {total:,})</source>
        <translation>{things}（{total:,} 个中的 {n:,} 个）</translation>
    </message>
    <message>
        <source>{things} ({n:,})</source>
        <translation>{things}（{n:,} 个）</translation>
    </message>
    <message>
        <source>{url} did not accept the API key. Check the key in Settings.</source>
        <translation>{url} 不接受此 API 密钥。请在设置中检查密钥。</translation>
    </message>
    <message>
        <source>{url} does not answer like a model’s API. Check the address in Settings; it usually ends in /v1.</source>
        <translation>{url} 的响应不像是模型 API。请在设置中检查地址，它通常以 /v1 结尾。</translation>
    </message>
    <message>
        <source>{url} does not offer Anthropic’s Messages API. Check the address in Settings, or choose Chat Completions there.</source>
        <translation>{url} 不提供 Anthropic 的 Messages API。请在设置里检查地址，或在那里改选 Chat Completions。</translation>
    </message>
    <message>
        <source>{url} does not offer the Responses API. Check the address in Settings, or choose Chat Completions there.</source>
        <translation>{url} 不提供 Responses API。请在设置中检查地址，或改选 Chat Completions。</translation>
    </message>
    <message>
        <source>{url} has no model called “{model}”. Check the name in Settings.</source>
        <translation>{url} 上没有名为“{model}”的模型。请在设置中检查名称。</translation>
    </message>
    <message>
        <source>{url} has stopped answering. Check that it is still running, then try again.</source>
        <translation>{url} 已停止响应。请确认它仍在运行，然后重试。</translation>
    </message>
    <message>
        <source>{url} is busy or has a fault. Wait a little, then try again.</source>
        <translation>{url} 繁忙或出现故障。请稍后重试。</translation>
    </message>
    <message>
        <source>{url} is limiting how often it can be asked. Wait a little, then try again.</source>
        <translation>{url} 正在限制请求频率。请稍后重试。</translation>
    </message>
    <message>
        <source>{url} needs an API key. Add one in Settings, or set SAYSO_API_KEY.</source>
        <translation>{url} 需要 API 密钥。请在设置中添加，或设置 SAYSO_API_KEY。</translation>
    </message>
    <message>
        <source>{url} refused access. Check that the key may use “{model}” from where you are.</source>
        <translation>{url} 拒绝访问。请确认此密钥可以在你所在的地区使用“{model}”。</translation>
    </message>
    <message>
        <source>{url} refused the request (HTTP {status}). Check the model in Settings.</source>
        <translation>{url} 拒绝了请求（HTTP {status}）。请在设置中检查模型。</translation>
    </message>
    <message>
        <source>{url} sent a reply that cannot be read. Try again, or use another server.</source>
        <translation>{url} 发来的回复无法解析。请重试，或使用其他服务器。</translation>
    </message>
    <message>
        <source>{used} of {limit}</source>
        <translation>{used}，共 {limit}</translation>
    </message>
    <message>
        <source>{variable} is set, and is used in place of any key entered here.</source>
        <translation>已设置 {variable}，将优先使用它，而不是这里输入的密钥。</translation>
    </message>
    <message>
        <source>{verb}: {effects}</source>
        <translation>{verb}：{effects}</translation>
    </message>
    <message>
        <source>“All public sites” does not cover this. Check that it holds nothing private.</source>
        <translation>“所有公开网站”不包括这种情况。请确认其中没有隐私内容。</translation>
    </message>
    <message>
        <source>“Review at the end” allowed it, on the draft.</source>
        <translation>由“最后审阅”模式放行，在草稿上执行。</translation>
    </message>
    <message>
        <source>“mcpServers” must be a JSON object with an entry for each server</source>
        <translation>“mcpServers”必须是 JSON 对象，每个服务器占一个条目</translation>
    </message>
    <message>
        <source>“{command}” succeeds</source>
        <translation>“{command}”运行成功</translation>
    </message>
    <message>
        <source>“{folder}” names no folder. Give its full path, or begin it with ~.</source>
        <translation>“{folder}”不是有效的文件夹。请给出完整路径，或以 ~ 开头。</translation>
    </message>
    <message>
        <source>“{key}” has no effect in [{table}].</source>
        <translation>“{key}”在 [{table}] 中不起作用。</translation>
    </message>
    <message>
        <source>“{key}” has no effect, since it is in no table.</source>
        <translation>“{key}”不在任何表中，因此不起作用。</translation>
    </message>
    <message>
        <source>“{model}” cannot use tools on this server. Turn them on there, or choose another model.</source>
        <translation>“{model}”在此服务器上无法使用工具。请在服务器上启用工具，或另选一个模型。</translation>
    </message>
    <message>
        <source>“{model}” uses tools only through the Responses API. Choose that API in Settings.</source>
        <translation>“{model}”只能通过 Responses API 使用工具。请在设置中选择该 API。</translation>
    </message>
    <message>
        <source>“{model}” was offered more tools than it takes. Switch some MCP tools off.</source>
        <translation>提供给“{model}”的工具数量超过了它的上限。请停用一些 MCP 工具。</translation>
    </message>
    <message>
        <source>“{model}” wrote a tool call that its server refused. Try again.</source>
        <translation>“{model}”写出的工具调用被它的服务器拒绝了。请重试。</translation>
    </message>
    <message>
        <source>“{name}”</source>
        <translation>“{name}”</translation>
    </message>
    <message>
        <source>“{name}” cannot be added: {cause}.</source>
        <translation>无法添加“{name}”：{cause}。</translation>
    </message>
    <message>
        <source>“{path}” changes its encoding. Take all of it or none.</source>
        <translation>“{path}”的编码有变化，只能全部采用或全不采用。</translation>
    </message>
    <message>
        <source>“{path}” has no hunk {index}.</source>
        <translation>“{path}”没有编号为 {index} 的更改块。</translation>
    </message>
    <message>
        <source>“{path}” has no hunks. Take all of it or none.</source>
        <translation>“{path}”没有更改块，只能全部采用或全不采用。</translation>
    </message>
    <message>
        <source>“{path}” is not among these changes.</source>
        <translation>“{path}”不在这些更改之中。</translation>
    </message>
    <message>
        <source>“{rule}” cannot be a rule. Use plain words, with no wildcards, variables or pipes.</source>
        <translation>“{rule}”不能作为规则。请使用普通的词，不要含通配符、变量或管道。</translation>
    </message>
    <message>
        <source>“{title}” had already changed files.</source>
        <translation>“{title}”此前已更改了文件。</translation>
    </message>
    <message>
        <source>“{title}” is {status}</source>
        <translation>“{title}”{status}</translation>
    </message>
    <message>
        <source>“{title}”: run its script, which can reach any host</source>
        <translation>“{title}”：运行其脚本，可访问任意主机</translation>
    </message>
    <message>
        <source>“{title}”: run its script, which can reach {hosts}</source>
        <translation>“{title}”：运行其脚本，可访问 {hosts}</translation>
    </message>
    <message>
        <source>“{title}”: {how}</source>
        <translation>“{title}”：{how}</translation>
    </message>
    <message>
        <source>…and {n:,} more.</source>
        <translation>……另有 {n:,} 项。</translation>
    </message>
    <message>
        <source>‹ All servers</source>
        <translation>‹ 所有服务器</translation>
    </message>
</context>
</TS>
