# Runs the code in a job's folder, between restoring the shell's state and saving it.
# It keeps to what Windows PowerShell 5.1 has.
param([string] $__saysoJob)

$__saysoUtf8 = New-Object Text.UTF8Encoding $false
[Console]::OutputEncoding = $OutputEncoding = $__saysoUtf8
$ProgressPreference = 'SilentlyContinue'
if ($PSVersionTable.PSVersion.Major -ge 7) { $PSStyle.OutputRendering = 'PlainText' }

function __saysoRead($name) { [IO.File]::ReadAllText((Join-Path $__saysoJob $name)) }

function __saysoQuote($text) {
    "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
}

function __saysoEnter($folder) {
    if (Test-Path -LiteralPath $folder) { Set-Location -LiteralPath $folder }
    else { "The folder $folder is gone, so this starts in $PWD." }
}

# One statement for each thing in the shell, which would bring it back.
function __saysoDescribe {
    "__saysoEnter $(__saysoQuote $PWD.Path)"
    foreach ($item in Get-ChildItem Env: | Sort-Object Name) {
        "Set-Item -LiteralPath $(__saysoQuote "Env:$($item.Name)") -Value $(__saysoQuote $item.Value)"
    }
    foreach ($item in Get-Variable -Scope Script | Sort-Object Name) {
        if ($item.Name -notlike '__sayso*' -and $item.Name -notin $__saysoBuiltIn) {
            $xml = __saysoQuote ([Management.Automation.PSSerializer]::Serialize($item.Value))
            $value = "([Management.Automation.PSSerializer]::Deserialize($xml))"
            if ($item.Value -is [Array]) { $value = "@$value" }
            "Set-Variable $(__saysoQuote $item.Name) $value"
        }
    }
    foreach ($item in Get-ChildItem Function: | Where-Object { -not $_.Module } | Sort-Object Name) {
        "Set-Item -LiteralPath $(__saysoQuote "Function:$($item.Name)") -Value $(__saysoQuote $item.Definition)"
    }
    foreach ($item in Get-Alias | Where-Object { -not $_.Module } | Sort-Object Name) {
        "Set-Alias -Force $(__saysoQuote $item.Name) $(__saysoQuote $item.Definition)"
    }
}

# Only what differs from the start is saved, which keeps the user's own environment out of the log.
function __saysoSave {
    $lines = @(__saysoDescribe | Where-Object { -not $__saysoFirst.Contains($_) })
    foreach ($name in $__saysoEnvironment) {
        if ($null -eq [Environment]::GetEnvironmentVariable($name)) {
            $lines += "Remove-Item -LiteralPath $(__saysoQuote "Env:$name")"
        }
    }
    [IO.File]::WriteAllText((Join-Path $__saysoJob 'state'), $lines -join "`n", $__saysoUtf8)
}

$__saysoBuiltIn = (Get-Variable).Name + '_', 'PSItem', 'foreach', 'switch', 'Matches', 'LASTEXITCODE'
$__saysoEnvironment = (Get-ChildItem Env:).Name | Sort-Object
$__saysoFirst = [Collections.Generic.HashSet[string]] [string[]] (__saysoDescribe)

. ([ScriptBlock]::Create((__saysoRead 'restore')))
$__saysoFine = $true
try {
    $null = [ScriptBlock]::Create((__saysoRead 'code')) # so that a syntax error quotes the code alone
    # Without Out-Default, tables would be held back, and lost on exit.
    . ([ScriptBlock]::Create((__saysoRead 'code') + "`n`n`$__saysoFine = `$?")) | Out-Default
} catch {
    [Console]::Error.WriteLine($_.Exception.GetBaseException().Message)
    $__saysoFine = $false
} finally {
    __saysoSave
}
if ($__saysoFine) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }
